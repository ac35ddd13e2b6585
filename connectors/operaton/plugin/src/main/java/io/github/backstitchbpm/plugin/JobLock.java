package io.github.backstitchbpm.plugin;

import java.util.Date;
import java.util.List;
import org.operaton.bpm.engine.impl.context.Context;
import org.operaton.bpm.engine.impl.interceptor.CommandContext;
import org.operaton.bpm.engine.impl.interceptor.CommandExecutor;
import org.operaton.bpm.engine.impl.jobexecutor.AcquiredJobs;
import org.operaton.bpm.engine.impl.jobexecutor.JobFailureCollector;
import org.operaton.bpm.engine.impl.persistence.entity.ExecutionEntity;
import org.operaton.bpm.engine.impl.persistence.entity.JobEntity;
import org.operaton.bpm.engine.impl.util.ClockUtil;

/**
 * The lock under which a node runs a job.
 *
 * <p>The engine has committed it before the job begins, so it serves as the {@link Intent} for the
 * job's {@link Forecast}, at no cost. Only when someone else is about to erase it, by taking the
 * job over or deleting it, is it stored as a real intent. A holder that lives renews that, and
 * deletes it once its own attempt is on record. A dead one leaves an {@link Orphans orphan}.
 */
final class JobLock {
  private static final ThreadLocal<JobLock> HELD = new ThreadLocal<>();

  private final String job;
  private final String intent;
  private final IntentWriter writer;

  /** Says that a task has begun of which only this lock tells. */
  boolean isOnlyRecord;

  private JobLock(JobEntity locked, IntentWriter writer) {
    job = locked.getId();
    intent = intentOf(locked);
    this.writer = writer;
  }

  /** Is called as a job begins. */
  static void beforeRun(JobEntity job) {
    Trace trace = traceOf(job);
    if (trace == null) {
      return;
    } else if (Context.getJobExecutorContext() == null || HELD.get() != null) {
      keepApart(job.getId()); // it is run by hand, so the lock is another's
      return;
    }
    JobLock lock = new JobLock(job, Recorder.current().intents);
    HELD.set(lock);
    lock.writer.hold(lock.intent);
    trace.quietly(() -> trace.intent.relyOn(lock, Forecast.of(trace, job)));
  }

  /** Is called when rolled-back attempts have been stored. */
  static void afterRecording(List<Entry> attempts) {
    JobLock lock = HELD.get();
    if (lock != null
        && attempts.stream().anyMatch(it -> lock.job.equals(it.attempt().path("job").asText()))) {
      lock.isOnlyRecord = false;
    }
  }

  /**
   * Is called when a job's transaction is over, and before the engine unlocks one that has failed.
   * Returns the lock that this thread had on it, or null.
   */
  static JobLock beforeOutcome(CommandExecutor engine, JobFailureCollector outcome) {
    JobLock lock = HELD.get();
    if (lock == null || !lock.job.equals(outcome.getJobId())) {
      return null;
    }
    HELD.remove();
    lock.writer.release(lock.intent);
    if (outcome.getFailure() != null && lock.isOnlyRecord) {
      // If the database is still away this throws, and the lock stays.
      engine.execute(context -> keep(context, lock.job));
    }
    return lock;
  }

  /** Withdraws what others have stored of a lock whose holder has turned out to live. */
  static void afterOutcome(CommandExecutor engine, JobFailureCollector outcome, JobLock lock) {
    boolean hasFailed = outcome.getFailure() != null;
    boolean wasGone = !hasFailed && outcome.getJob() == null;
    if (!wasGone && (!hasFailed || lock == null || lock.isOnlyRecord)) {
      return;
    }
    engine.execute(
        context -> {
          if (wasGone && Recorder.current() != null) {
            new Store(context)
                .write(tables -> tables.removeIntentOfDeleted(prefix(outcome.getJobId())));
          } else if (!wasGone) {
            new Store(context).write(tables -> tables.removeIntent(lock.intent));
          }
          return null;
        });
  }

  /** Is called before a node's new locks are stored, which may replace some that have run out. */
  static void beforeAcquired(AcquiredJobs acquired) {
    Recorder recorder = acquired.size() > 0 ? Recorder.current() : null;
    if (recorder == null) {
      return;
    }
    List<String> jobs =
        acquired.getJobIdBatches().stream()
            .flatMap(List::stream)
            .filter(job -> recorder.newJobs.mayHaveLock(recorder.context.getDbEntityManager(), job))
            .toList();
    if (!jobs.isEmpty()) {
      Date now = ClockUtil.getCurrentTime();
      new Store(recorder.context).read().expiredLocks(jobs, now).forEach(JobLock::keepApart);
    }
  }

  /** Is called before a job is deleted, migrated or unlocked by hand. */
  static void beforeErased(JobEntity job, boolean isDeleted) {
    CommandContext context = Context.getCommandContext();
    if (job.getLockExpirationTime() != null && !job.equals(context.getCurrentJob())) {
      store(job, isDeleted);
    }
  }

  /** Stores a job's lock as it is committed, whatever becomes of the present transaction. */
  private static void keepApart(String job) {
    Context.getProcessEngineConfiguration()
        .getCommandExecutorTxRequiresNew()
        .execute(context -> keep(context, job));
  }

  private static Void keep(CommandContext context, String id) {
    JobEntity job = context.getJobManager().findJobById(id);
    if (job != null) {
      store(job, false);
    }
    return null;
  }

  private static void store(JobEntity job, boolean isDeleted) {
    Trace trace = traceOf(job);
    List<Step> tasks = trace == null ? List.of() : trace.quietly(() -> Forecast.of(trace, job));
    if (tasks.isEmpty()) {
      return;
    }
    // A holder that has yet to begin the job renews nothing, so it has as long as its lock lasts.
    long left = job.getLockExpirationTime().getTime() - ClockUtil.getCurrentTime().getTime();
    long expires =
        System.currentTimeMillis() + Math.max(left, Recorder.current().intents.lifeMillis);
    Tables.IntentRow row = trace.intent.ofLock(job.getId(), tasks, isDeleted);
    new Store(Context.getCommandContext())
        .write(tables -> tables.addIntent(intentOf(job), expires, row));
  }

  /**
   * Returns the trace of a job that is locked, or null. In a called instance there is none, since
   * the outermost call is on record as begun.
   */
  private static Trace traceOf(JobEntity job) {
    boolean isLocked = job.getLockExpirationTime() != null && job.getProcessInstanceId() != null;
    Recorder recorder = isLocked ? Recorder.current() : null;
    ExecutionEntity root =
        recorder == null
            ? null
            : recorder.context.getExecutionManager().findExecutionById(job.getProcessInstanceId());
    Trace trace = root == null ? null : recorder.traceOf(root);
    return trace != null && trace.isFollowed() && !trace.notes().isCalled() ? trace : null;
  }

  private static String intentOf(JobEntity job) {
    return prefix(job.getId()) + job.getLockExpirationTime().getTime();
  }

  private static String prefix(String job) {
    return Json.sha256(job).substring(0, 32) + "/";
  }
}
