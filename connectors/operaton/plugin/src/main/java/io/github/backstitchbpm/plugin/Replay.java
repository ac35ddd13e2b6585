package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import org.operaton.bpm.engine.ProcessEngineException;
import org.operaton.bpm.engine.impl.persistence.entity.ExecutionEntity;
import org.operaton.bpm.engine.impl.pvm.process.ActivityImpl;
import org.operaton.bpm.engine.impl.pvm.runtime.operation.PvmAtomicOperation;

/** Takes a token through a step that Backstitch has kept, in place of the step's behaviour. */
final class Replay {
  private Replay() {}

  static void reuse(Trace trace, Step step, ExecutionEntity token) {
    token.activityInstanceStarted();
    JsonNode failure = step.kept.path("failure");
    if (failure.isMissingNode()) {
      trace.apply(token, step.kept.path("outputs"));
      token.dispatchDelayedEventsAndPerformOperation(PvmAtomicOperation.ACTIVITY_LEAVE);
      return;
    }
    String id = failure.path("boundary").asText();
    ActivityImpl boundary = token.getProcessDefinition().findActivity(id);
    if (boundary == null) {
      throw new ProcessEngineException(
          "Backstitch kept a failure of "
              + step.activity.getId()
              + ", but it is not known which way that went.");
    }
    trace.apply(token, trace.notes().get(Notes.LEFT + step.effectKey()));
    Frame frame = trace.frames.peek();
    frame.error = Json.object().put("reason", failure.path("reason").asText());
    token.findExecutionForFlowScope(boundary.getEventScope()).executeActivity(boundary);
  }
}
