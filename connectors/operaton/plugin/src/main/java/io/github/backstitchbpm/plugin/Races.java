package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Objects;
import org.operaton.bpm.engine.ProcessEngineException;
import org.operaton.bpm.engine.impl.persistence.entity.ExecutionEntity;
import org.operaton.bpm.engine.impl.pvm.process.ActivityImpl;

/**
 * Follows the events that race at an event-based gateway.
 *
 * <p>The winner is a step, which has read what the timers were set from and has written the
 * payload. While Backstitch keeps that step, a replay goes straight to it.
 */
final class Races {
  private final Trace trace;

  Races(Trace trace) {
    this.trace = trace;
  }

  /**
   * Is called when a token has come to a gateway. Returns what to do in place of waiting, or null.
   *
   * @param setUp the code that has set the timers, or null if it touched no variable
   */
  Runnable begin(ExecutionEntity token, ActivityImpl gateway, Code setUp) {
    Notes notes = trace.notes();
    String work = gateway.getId() + "/" + Objects.toString(Scopes.item(token), "");
    String winner = Notes.WINNER + work + "/" + notes.count(work);
    Access reads = new Access();
    if (setUp != null) {
      reads.reads.addAll(setUp.reads);
      reads.readsUnknown = setUp.readsUnknown;
    }
    String inputs =
        Json.sha256((setUp == null ? "" : setUp.saw) + " " + Steps.locals(trace, token));
    JsonNode earlier = notes.get(winner);
    boolean isKnown = trace.asks() && inputs.equals(earlier.path("inputs").textValue());
    notes.put(
        Notes.RACE + token.getId(),
        reads.note().put("winner", winner).put("inputs", inputs).put("isKnown", isKnown));
    if (!isKnown) {
      return null;
    }
    return () -> {
      token.activityInstanceStarted();
      token.executeEventHandlerActivity(
          token.getProcessDefinition().findActivity(earlier.get("event").asText()));
    };
  }

  /** Is called when an event has come to a token that waits at a gateway. */
  void win(ExecutionEntity token, ActivityImpl event, Access payload) {
    Notes notes = trace.notes();
    JsonNode race = notes.get(Notes.RACE + token.getId());
    notes.remove(Notes.RACE + token.getId());
    ActivityImpl gateway = (ActivityImpl) event.getEventScope();
    if (race.isMissingNode()) {
      notes.obstruct("it is not known how it came to " + gateway.getId());
      return;
    }
    trace.steps.goOnFrom(token);
    Decisions.report(trace, gateway, gateway.getId(), List.of(event.getId()), Access.restore(race));
    ObjectNode won = race.deepCopy();
    notes.put(nameOfWin(event, Scopes.item(token)), won.set("payload", payload.note()));
  }

  /** Is called when a step has been let through its gate, or needs none. */
  void enter(Step step) {
    if (!Nodes.isAfterEventGateway(step.activity)) {
      return;
    }
    Notes notes = trace.notes();
    String name = nameOfWin(step.activity, step.about.path("item").textValue());
    JsonNode won = notes.get(name);
    notes.remove(name);
    if (won.isMissingNode()) {
      return;
    } else if (!won.get("isKnown").asBoolean()) {
      Access payload = Access.restore(won.get("payload"));
      step.absorb(Access.restore(won));
      step.absorb(payload);
      notes.put(
          won.get("winner").asText(),
          Json.object()
              .put("event", step.activity.getId())
              .put("key", step.effectKey())
              .put("inputs", won.get("inputs").asText())
              .put("readsMore", step.readsUnknown || !payload.reads.isEmpty()));
    } else if (step.kept == null) {
      throw new ProcessEngineException(
          "Backstitch did not hand back the event "
              + step.activity.getId()
              + ", so it must be waited for again.");
    }
  }

  private static String nameOfWin(ActivityImpl event, String item) {
    return Notes.RACE + event.getId() + "/" + Objects.toString(item, "");
  }

  /** Forgets at a restart the winners that Backstitch may not hand back. */
  static void review(Notes notes, Executions executions) {
    notes.removeAll(Notes.RACE);
    notes
        .under(Notes.WINNER)
        .forEach(
            (name, winner) -> {
              String key = winner.get("key").asText();
              boolean standsOnEqualInputs =
                  executions.isSetAside(key) && !winner.get("readsMore").asBoolean();
              if (!executions.isKept(key) && !standsOnEqualInputs) {
                notes.remove(Notes.WINNER + name);
              }
            });
  }
}
