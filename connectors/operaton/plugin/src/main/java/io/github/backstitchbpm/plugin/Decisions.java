package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.operaton.bpm.engine.impl.pvm.process.ActivityImpl;
import org.operaton.bpm.engine.impl.pvm.process.ScopeImpl;

/**
 * Reports the ways that an instance takes.
 *
 * <p>Backstitch does not follow the flows of an event subprocess. There, each step reads what the
 * decisions before it have read.
 */
final class Decisions {
  private Decisions() {}

  /** Reports a decision at a node, by the keys that the importer gives the gateway and flows. */
  static void report(
      Trace trace, ActivityImpl node, String gateway, List<String> flows, Access conditions) {
    ScopeImpl handler = Nodes.eventSubprocessAround(node);
    if (handler != null) {
      Access all = Access.restore(trace.notes().get(Notes.CONDITIONS + handler.getId()));
      all.absorb(conditions);
      trace.notes().put(Notes.CONDITIONS + handler.getId(), all.note());
    } else if (!Nodes.isInLoop(node.getFlowScope())) {
      trace.observer.endCode();
      ObjectNode event = Events.of(Events.DECIDED).put("gateway", gateway);
      ArrayNode ids = event.putArray("flows");
      flows.forEach(ids::add);
      conditions.reportReads(event, trace.notes());
      trace.emit(event);
    }
  }

  /**
   * Reports whether a step was cut short, if a message could have done that. The file does not show
   * what a message is matched by, so Backstitch would make that decision anew after any change.
   *
   * @param taken the event that has cut it short, or null
   */
  static void reportOutcome(Trace trace, Step step, ActivityImpl taken) {
    if (reportsOutcome(step, taken)) {
      String flow = taken == null ? ":normal" : taken.getId();
      report(trace, step.activity, step.activity.getId() + ":outcome", List.of(flow), new Access());
    }
  }

  static boolean reportsOutcome(Step step, ActivityImpl taken) {
    List<ActivityImpl> events = Nodes.interruptionsOf(step.activity);
    return !events.isEmpty()
        && events.stream().anyMatch(event -> Nodes.hasKind(event, "message"))
        && (taken == null || events.contains(taken))
        && !Nodes.isInLoop(step.activity)
        && Nodes.eventSubprocessAround(step.activity) == null
        && events.stream().noneMatch(Decisions::mayReadMore);
  }

  /** A step has read what its own timers were set from, but not those of a subprocess. */
  private static boolean mayReadMore(ActivityImpl event) {
    return Nodes.hasKind(event, "conditional")
        || (!Nodes.isOnStep(event) && Timers.isComputed(event));
  }

  static void addConditions(Trace trace, Step step) {
    ScopeImpl handler = Nodes.eventSubprocessAround(step.activity);
    if (handler != null) {
      step.absorb(Access.restore(trace.notes().get(Notes.CONDITIONS + handler.getId())));
    }
  }
}
