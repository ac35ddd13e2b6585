package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.operaton.bpm.engine.impl.persistence.entity.ExecutionEntity;
import org.operaton.bpm.engine.impl.pvm.process.ActivityImpl;
import org.operaton.bpm.engine.impl.pvm.process.ProcessDefinitionImpl;
import org.operaton.bpm.engine.impl.pvm.process.ScopeImpl;
import org.operaton.bpm.engine.impl.pvm.runtime.operation.PvmAtomicOperation;

/**
 * What happened while a step waited, so that a replay can make it happen again in the same order.
 *
 * <p>Take a user task during which two messages changed an address. Its cues are the two messages
 * and its own end. In a replay its token pauses, raises the first message, pauses until that path
 * has come to rest, raises the second, and pauses once more. Only then is the task reused, so
 * whatever follows it finds the last address.
 *
 * <p>Whatever interrupts a scope is a cue too, so that the other paths first come as far as they
 * had. The steps that a terminate event cancelled wait for it, and so are not begun in vain.
 */
final class Cues {
  private final Trace trace;

  /** The step whose event is being raised again, or null. */
  private Step raising;

  /** The step at which its scope is being interrupted, or null. */
  private Step interrupting;

  /** The token that has just ended its last pause, or null. */
  private ExecutionEntity released;

  Cues(Trace trace) {
    this.trace = trace;
  }

  Step raising() {
    return raising;
  }

  /** Notes an event that has left a step waiting. */
  void occurred(Step step, ActivityImpl event, ObjectNode payload) {
    String name = advance(step);
    if (step != raising) {
      trace.notes().put(name, cue(step, 0).put("event", event.getId()).set("payload", payload));
    }
    raising = null;
  }

  /** Notes the end of a step, if other work must come before it. */
  void ended(Step step) {
    boolean hasCues = trace.notes().has(Notes.COUNT + prefix(step.effectKey()));
    if (step.kept == null && (hasCues || step == interrupting)) {
      // Its redo may throw again, so that has the same cue.
      boolean isForRedo = !hasCues && step.failure != null;
      trace.notes().put(advance(step), cue(step, 0).put("isForRedo", isForRedo));
    }
  }

  /**
   * Notes that a scope is interrupted, in which other paths may have ended.
   *
   * @param step the one that is cut short, or null
   * @param thrower the event that has thrown if there is no such step, or null
   */
  void interrupted(ScopeImpl scope, Step step, ActivityImpl thrower) {
    if (!Nodes.forks(scope) && trace.notes().under(Notes.CUE).isEmpty()) {
      return;
    }
    interrupting = step;
    if (step == null && thrower != null) {
      trace.notes().put(nameOf(thrower), cue(null, 0));
    }
  }

  /** Returns what to do in place of passing an event or a gateway, or null to let that happen. */
  Runnable beforeNode(ExecutionEntity token, ActivityImpl node) {
    if (!trace.asks() || isReleased(token) || Nodes.terminatesInstance(node)) {
      return null;
    }
    JsonNode cue = trace.notes().get(nameOf(node));
    return cue.isMissingNode() ? null : () -> Pause.hold(token, cue.get("at").asLong());
  }

  /** Notes that a terminate event has cancelled a step, which comes just after that event. */
  void terminated(Step step) {
    trace.notes().put(advance(step), cue(step, 1));
  }

  /** Returns what to do in place of terminating the instance, or null to let that happen. */
  Runnable beforeTerminating(ExecutionEntity token, ActivityImpl end) {
    if (!trace.asks() || isReleased(token) || Scopes.tokens(trace.root) == 1) {
      trace.notes().put(nameOf(end), cue(null, 0));
      return null;
    }
    return () -> {
      token.setActivity(end);
      token.setActivityInstanceId(null);
      Pause.hold(token, trace.notes().get(nameOf(end)).path("at").asLong(Long.MAX_VALUE));
    };
  }

  /** Returns what to do in place of running or reusing a step, or null to let that happen. */
  Runnable beforeStep(Step step, ExecutionEntity token) {
    if (!trace.asks() || isReleased(token)) {
      return null;
    }
    if (step.kept == null) {
      inherit(step);
    }
    if (next(step).isMissingNode()) {
      return null;
    }
    step.isPaused = true;
    return () -> {
      token.activityInstanceStarted();
      Pause.hold(token, next(step).get("at").asLong());
    };
  }

  /** Gives a step that runs the cues that an earlier run of its work has left to it. */
  private void inherit(Step step) {
    Notes notes = trace.notes();
    String earlier = notes.text(Notes.BEQUEST + step.work());
    notes.remove(Notes.BEQUEST + step.work());
    if (earlier != null) {
      Map<String, JsonNode> cues = notes.under(prefix(earlier));
      notes.removeAll(prefix(earlier));
      cues.forEach((number, cue) -> notes.put(prefix(step.effectKey()) + number, cue));
    }
  }

  /** Takes a paused token to its next cue. Returns false if it must wait for another step. */
  boolean goOn(ExecutionEntity token) {
    Step step = trace.steps.of(token);
    JsonNode cue = step == null ? trace.notes().get(nameOf(token.getActivity())) : next(step);
    if (trace.steps.open().stream().anyMatch(other -> hadEnded(other, cue))) {
      return false;
    }
    if (step == null && !Nodes.terminatesInstance(token.getActivity())) {
      released = token;
      token.performOperation(PvmAtomicOperation.ACTIVITY_EXECUTE);
    } else if (step == null) {
      released = token;
      token.setTransition(token.getActivity().getIncomingTransitions().get(0));
      token.setActivity(null);
      token.performOperation(PvmAtomicOperation.TRANSITION_INTERRUPT_FLOW_SCOPE);
    } else if (cue.has("event")) {
      Pause.hold(token, ahead(step, 2).path("at").asLong());
      raise(step, token, cue);
    } else if (ahead(step, 2).isMissingNode()) {
      if (!cue.isMissingNode()) {
        advance(step);
      }
      released = token;
      step.isPaused = false;
      token.performOperation(PvmAtomicOperation.ACTIVITY_EXECUTE);
    } else {
      advance(step);
      Pause.hold(token, next(step).get("at").asLong());
    }
    return true;
  }

  /** Reports whether an open step does work again that had ended before a cue. */
  private boolean hadEnded(Step step, JsonNode cue) {
    JsonNode ended = trace.notes().get(Notes.REDONE).path(step.work());
    if (step.isPaused || ended.isMissingNode() || ended.asLong() > cue.path("at").asLong()) {
      return false;
    }
    for (JsonNode work : cue.path("beside")) {
      if (work.asText().equals(step.work())) {
        return false;
      }
    }
    return true;
  }

  private void raise(Step step, ExecutionEntity token, JsonNode cue) {
    ActivityImpl event = token.getProcessDefinition().findActivity(cue.get("event").asText());
    ExecutionEntity scope =
        (ExecutionEntity) token.findExecutionForFlowScope(event.getEventScope());
    Timers.countFiring(scope, event);
    trace.apply(scope, cue.get("payload"));
    raising = step;
    scope.executeEventHandlerActivity(event);
  }

  private ObjectNode cue(Step step, int millisLater) {
    ObjectNode cue = Json.object().put("at", trace.now() + millisLater);
    ArrayNode beside = cue.putArray("beside");
    trace.steps.open().forEach(other -> beside.add(other.work()));
    return step == null ? cue : cue.put("work", step.work());
  }

  private boolean isReleased(ExecutionEntity token) {
    boolean isReleased = token == released;
    released = null;
    return isReleased;
  }

  private static String nameOf(ActivityImpl node) {
    return Notes.CUE + ":" + node.getId();
  }

  private static String prefix(String effectKey) {
    return Notes.CUE + effectKey + "/";
  }

  /** Counts one more cue of a step, and returns the name of its note. */
  private String advance(Step step) {
    return prefix(step.effectKey()) + trace.notes().count(prefix(step.effectKey()));
  }

  private JsonNode next(Step step) {
    return ahead(step, 1);
  }

  private JsonNode ahead(Step step, int by) {
    String prefix = prefix(step.effectKey());
    return trace.notes().get(prefix + (trace.notes().get(Notes.COUNT + prefix).asInt() + by));
  }

  /**
   * Settles at a restart which cues come again. Those of a step that is undone go with it, unless
   * Backstitch keeps work that they led to.
   */
  static void review(Notes notes, ProcessDefinitionImpl process, Executions executions) {
    notes.removeAll(Notes.BEQUEST);
    Map<String, JsonNode> cues = notes.under(Notes.CUE);
    if (cues.isEmpty()) {
      return;
    }
    notes.put(Notes.REDONE, executions.endsOfRedone());
    Set<String> undone = new HashSet<>();
    Set<String> bequeathed = new HashSet<>();
    cues.forEach(
        (name, cue) -> {
          String key = name.split("/")[0];
          if (!cue.has("work") || executions.isKept(key)) {
            return;
          }
          ActivityImpl event = process.findActivity(cue.path("event").asText());
          boolean ledToKeptWork =
              event != null
                  && !Nodes.isOnStep(event)
                  && Nodes.keysFrom(event).stream().anyMatch(executions::hasKept);
          if (executions.isUnfinished(key) || ledToKeptWork || cue.path("isForRedo").asBoolean()) {
            bequeathed.add(key);
            notes.put(Notes.BEQUEST + cue.get("work").asText(), key);
          } else if (!executions.isSetAside(key)) {
            undone.add(key);
          }
        });
    undone.removeAll(bequeathed);
    undone.forEach(key -> notes.removeAll(prefix(key)));
  }
}
