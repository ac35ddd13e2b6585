package io.github.backstitchbpm.plugin;

import java.util.Date;
import java.util.List;
import java.util.regex.Pattern;
import org.operaton.bpm.engine.impl.jobexecutor.TimerDeclarationImpl;
import org.operaton.bpm.engine.impl.persistence.entity.ExecutionEntity;
import org.operaton.bpm.engine.impl.persistence.entity.TimerEntity;
import org.operaton.bpm.engine.impl.pvm.process.ActivityImpl;
import org.operaton.bpm.engine.impl.util.ClockUtil;

/** What a replay does to the engine's timers. */
final class Timers {
  /** A cycle that names its first date leaves out by itself the firings that are past. */
  private static final Pattern COUNTED_FROM_NOW = Pattern.compile("CYCLE: R\\d{1,9}/P[^/]*");

  private static final long POSTPONE_MILLIS = 2000;

  private Timers() {}

  /** Reports whether an event has a timer whose time is an expression. */
  static boolean isComputed(ActivityImpl event) {
    TimerDeclarationImpl timer = declarationOf(event);
    return timer != null && isComputed(timer);
  }

  private static boolean isComputed(TimerDeclarationImpl timer) {
    return timer.getJobConfiguration().contains("{");
  }

  private static TimerDeclarationImpl declarationOf(ActivityImpl event) {
    return TimerDeclarationImpl.getDeclarationsForScope(event.getEventScope())
        .get(Nodes.trigger(event).getId());
  }

  /** Takes a firing that is replayed off an event's timer, if it has one. */
  static void countFiring(ExecutionEntity scope, ActivityImpl event) {
    for (TimerEntity timer : of(scope, Nodes.trigger(event).getId())) {
      if (timer.getRepeat() == null) {
        timer.delete();
      } else if (COUNTED_FROM_NOW.matcher(declarationOf(event).getJobConfiguration()).matches()) {
        String[] cycle = timer.getRepeat().split("/", 2);
        int left = Integer.parseInt(cycle[0].substring(1)) - 1;
        timer.setRepeat("R" + left + "/" + cycle[1]);
        if (left == 0) {
          timer.delete();
        }
      }
    }
  }

  /** Has the timer that is firing do so a little later. Its cycle has gone on already. */
  static void postpone(TimerEntity timer) {
    timer.setRepeat(null);
    timer.createNewTimerJob(new Date(ClockUtil.getCurrentTime().getTime() + POSTPONE_MILLIS));
  }

  /** Sets the process's own timers for a new run. One that is fixed and has not fired runs on. */
  static void renew(ExecutionEntity root, Notes notes) {
    for (TimerDeclarationImpl declared :
        TimerDeclarationImpl.getDeclarationsForScope(root.getProcessDefinition()).values()) {
      List<TimerEntity> running = of(root, declared.getActivityId());
      if (running.isEmpty()
          || isComputed(declared)
          || running.stream().anyMatch(timer -> timer.getRetries() == 0)
          || notes.has(Notes.FIRED + declared.getActivityId())) {
        running.forEach(TimerEntity::delete);
        declared.createTimerInstance(root);
      }
    }
    notes.removeAll(Notes.FIRED);
  }

  private static List<TimerEntity> of(ExecutionEntity scope, String event) {
    return scope.getJobs().stream()
        .filter(job -> job instanceof TimerEntity && event.equals(job.getActivityId()))
        .map(TimerEntity.class::cast)
        .toList();
  }
}
