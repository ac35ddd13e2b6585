package io.github.backstitchbpm.plugin;

import java.util.Date;
import java.util.List;
import org.operaton.bpm.engine.impl.context.Context;
import org.operaton.bpm.engine.impl.interceptor.CommandContext;
import org.operaton.bpm.engine.impl.jobexecutor.JobHandler;
import org.operaton.bpm.engine.impl.jobexecutor.JobHandlerConfiguration;
import org.operaton.bpm.engine.impl.persistence.entity.ExecutionEntity;
import org.operaton.bpm.engine.impl.persistence.entity.JobEntity;
import org.operaton.bpm.engine.impl.persistence.entity.MessageEntity;
import org.operaton.bpm.engine.impl.util.ClockUtil;

/**
 * Holds a token in a replay until the others have come as far as they had the first time.
 *
 * <p>Its job looks for itself, less and less often, so no other transaction has to wake it.
 */
final class Pause implements JobHandler<Pause.Turn> {
  private static final String TYPE = "backstitch-pause";
  private static final long FIRST_MILLIS = 20;
  private static final long MAX_MILLIS = 10_000;

  /**
   * A token's place in the queue.
   *
   * @param at when the thing that it waits to do happened the first time
   * @param millis how long it last rested
   */
  record Turn(long at, long millis) implements JobHandlerConfiguration {
    @Override
    public String toCanonicalString() {
      return at + " " + millis;
    }
  }

  static void hold(ExecutionEntity token, long at) {
    Context.getCommandContext()
        .getJobManager()
        .insertAndHintJobExecutor(jobFor(token, new Turn(at, 0)));
  }

  private static MessageEntity jobFor(ExecutionEntity token, Turn turn) {
    Date due = new Date(ClockUtil.getCurrentTime().getTime() + turn.millis());
    return Gate.jobFor(token, TYPE, turn, due);
  }

  /** Returns the other jobs that move an instance's tokens with no help from outside. */
  static List<JobEntity> moving(Trace trace) {
    return Context.getCommandContext()
        .getJobManager()
        .findJobsByProcessInstanceId(trace.root.getId())
        .stream()
        .filter(job -> job instanceof MessageEntity && job.getRetries() > 0)
        .filter(job -> !job.getId().equals(trace.job()))
        .toList();
  }

  @Override
  public String getType() {
    return TYPE;
  }

  @Override
  public void execute(Turn turn, ExecutionEntity token, CommandContext context, String tenant) {
    Trace trace = Recorder.current().traceOf(token);
    boolean isFirst =
        moving(trace).stream()
            .allMatch(
                job ->
                    TYPE.equals(job.getJobHandlerType())
                        && newConfiguration(job.getJobHandlerConfigurationRaw()).at() >= turn.at());
    if (!isFirst || !trace.cues.goOn(token)) {
      long millis = Math.min(MAX_MILLIS, FIRST_MILLIS + turn.millis() * 3 / 2);
      context.getJobManager().insertJob(jobFor(token, new Turn(turn.at(), millis)));
    }
  }

  @Override
  public Turn newConfiguration(String text) {
    String[] parts = text.split(" ");
    return new Turn(Long.parseLong(parts[0]), Long.parseLong(parts[1]));
  }

  @Override
  public void onDelete(Turn turn, JobEntity job) {}
}
