package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.operaton.bpm.engine.impl.bpmn.parser.EventSubscriptionDeclaration;
import org.operaton.bpm.engine.impl.context.Context;
import org.operaton.bpm.engine.impl.history.event.HistoryEvent;
import org.operaton.bpm.engine.impl.history.event.HistoryEventProcessor;
import org.operaton.bpm.engine.impl.history.event.HistoryEventTypes;
import org.operaton.bpm.engine.impl.history.producer.HistoryEventProducer;
import org.operaton.bpm.engine.impl.persistence.entity.EventSubscriptionEntity;
import org.operaton.bpm.engine.impl.persistence.entity.ExecutionEntity;
import org.operaton.bpm.engine.impl.persistence.entity.IncidentEntity;
import org.operaton.bpm.engine.impl.persistence.entity.SuspensionState;
import org.operaton.bpm.engine.impl.pvm.process.ActivityImpl;
import org.operaton.bpm.engine.impl.pvm.runtime.PvmExecutionImpl;
import org.operaton.bpm.engine.impl.pvm.runtime.operation.PvmAtomicOperation;

/**
 * Takes an instance back to its start event. From there it asks before each step, and is handed
 * those that are kept.
 *
 * <p>No token is placed by hand, so joins, loops and subprocesses come out as in a clean run.
 */
final class Restart {
  /** The application's code has thrown, between the start event and the first step. */
  static final class Failed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Failed(RuntimeException cause) {
      super(cause);
    }
  }

  private Restart() {}

  /**
   * Tells Backstitch that the steps which are waiting will not end. It may want them compensated
   * first.
   */
  static void stopWork(Instance instance, int plan) {
    List<ObjectNode> events = new ArrayList<>(List.of(Events.of(Events.HALTED)));
    if (instance.root != null) {
      for (Step step : instance.trace().steps.open()) {
        if (!step.isStopped && !step.hasFailed) {
          step.isStopped = true;
          events.add(
              step.abort("The instance is restarted for plan " + plan + ".")
                  .put("will_retry", true));
        }
      }
    }
    instance.notes.put(Notes.STOPPED_FOR, plan);
    instance.record(events.toArray(ObjectNode[]::new));
  }

  static void begin(Instance instance, JsonNode resume, Executions executions) {
    Notes notes = instance.notes;
    if (instance.root != null && instance.root.isSuspended() && notes.has(Notes.SUSPENDED)) {
      activate(instance.root);
    }
    forgetRun(notes, resume);
    Cues.review(notes, instance.definition(), executions);
    Races.review(notes, executions);
    int plan = resume.get("plan").asInt();
    notes.put(Notes.PLAN, plan);

    ObjectNode values = resume.get("start").deepCopy();
    for (String field : notes.under(Notes.FROM_OUTSIDE).keySet()) {
      values.set(field, resume.get("fields").get(field)); // which is null for one that was removed
    }
    ActivityImpl start =
        instance.definition().findActivity(notes.get(Notes.ORIGIN).get("start").asText());
    ExecutionEntity root = instance.root != null ? instance.root : instance.createAt(start);
    Trace trace = Recorder.current().traceOf(root);
    trace.adopt(notes);
    trace.steps.forget();
    trace.emit(Events.of("case.resumed").put("plan", plan).put("replays", "all"));
    try {
      trace.quietly(
          () -> {
            if (instance.root == null) {
              instance.store.write(tables -> tables.moveCase(instance.row.caseKey(), root.getId()));
              root.setRootProcessInstanceId(root.getId());
              root.setRestartedProcessInstanceId(instance.row.instance());
              root.initialize();
              root.fireHistoricProcessStartEvent();
            } else {
              clear(root, start, plan);
            }
            trace.apply(root, values);
            if (instance.root == null) {
              root.initializeTimerDeclarations();
            } else {
              Timers.renew(root, notes);
              subscribe(root);
            }
          });
      root.performOperation(PvmAtomicOperation.PROCESS_START);
    } catch (RuntimeException e) {
      throw new Failed(e);
    }
  }

  /**
   * The engine's own command would make this transaction's deletions fail. Only the root and its
   * timers outlive them.
   */
  private static void activate(ExecutionEntity root) {
    root.setSuspensionState(SuspensionState.ACTIVE.getStateCode());
    root.getJobs().forEach(job -> job.setSuspensionState(SuspensionState.ACTIVE.getStateCode()));
    if (Context.getProcessEngineConfiguration()
        .getHistoryLevel()
        .isHistoryEventProduced(HistoryEventTypes.PROCESS_INSTANCE_UPDATE, root)) {
      HistoryEventProcessor.processHistoryEvents(
          new HistoryEventProcessor.HistoryEventCreator() {
            @Override
            public HistoryEvent createHistoryEvent(HistoryEventProducer producer) {
              return producer.createProcessInstanceUpdateEvt(root);
            }
          });
    }
  }

  /** An event subprocess that interrupts has ended the subscriptions of them all. */
  private static void subscribe(ExecutionEntity root) {
    for (EventSubscriptionDeclaration declared :
        EventSubscriptionDeclaration.getDeclarationsForScope(root.getProcessDefinition())
            .values()) {
      if (!declared.isStartEvent()
          && root.getEventSubscriptions().stream()
              .noneMatch(it -> declared.getActivityId().equals(it.getActivityId()))) {
        declared.createSubscriptionForExecution(root);
      }
    }
  }

  private static void forgetRun(Notes notes, JsonNode resume) {
    Stream.of(Notes.STEP, Notes.ANSWER, Notes.COUNT, Notes.CONDITIONS).forEach(notes::removeAll);
    notes.remove(Notes.FAILED);
    notes.remove(Notes.SUSPENDED);
    resume
        .get("redo")
        .forEach(row -> notes.removeAll(Notes.RESULT + row.path("activity").asText() + "/"));
  }

  /** Removes every token, with its jobs and incidents, and every variable. */
  private static void clear(ExecutionEntity root, ActivityImpl start, int plan) {
    root.setPreserveScope(true);
    root.interrupt("Backstitch restarted it for plan " + plan + ".", true, true, true);
    root.setPreserveScope(false);
    root.removeAllTasks();
    List.copyOf(root.getEventScopeExecutions()).forEach(PvmExecutionImpl::remove);
    root.getCompensateEventSubscriptions().forEach(EventSubscriptionEntity::delete);
    List.copyOf(root.getIncidents()).forEach(IncidentEntity::resolve);
    root.removeVariablesLocal();
    root.setSkipCustomListeners(false);
    root.setSkipIoMappings(false);
    root.setCanceled(false);
    root.setEnded(false);
    root.setActive(true);
    root.setActivityInstanceId(root.getId());
    root.setActivity(start);
    // Work that is still under way in another transaction then fails to commit.
    root.forceUpdate();
  }
}
