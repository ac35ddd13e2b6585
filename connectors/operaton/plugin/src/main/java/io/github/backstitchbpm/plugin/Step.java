package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.operaton.bpm.engine.impl.pvm.PvmTransition;
import org.operaton.bpm.engine.impl.pvm.process.ActivityImpl;

/** One run of a task, a call or a catch event: what Backstitch calls an execution. */
final class Step extends Access {
  final ActivityImpl activity;

  /** The fields that all its events have. */
  final ObjectNode about;

  /** What the conditions on its flows read. */
  final Access decision = new Access();

  String activityInstance;

  /** The job that holds its token until Backstitch has answered, in a run that asks. */
  String gate;

  boolean isAnnounced;

  /** Says that its code has begun, or that a worker has it. */
  boolean mayHaveActed;

  /** Says that a plan has given up on it. */
  boolean isStopped;

  /** Says that a worker has fetched it, with the variables that it wanted. */
  boolean isFetched;

  /** Says that its failure has been reported, although the engine still waits at it. */
  boolean hasFailed;

  /**
   * Says that it has been answered, and goes through its {@link Cues} before it runs or is reused.
   */
  boolean isPaused;

  // These last for one transaction.
  /** Backstitch's answer, if that was to reuse it. */
  JsonNode kept;

  boolean isClosed;
  boolean isLeaving;
  List<PvmTransition> flows;

  /** The code and reason with which it has failed. */
  ObjectNode failure;

  Step(ActivityImpl activity, ObjectNode about) {
    this.activity = activity;
    this.about = about;
  }

  static Step restore(JsonNode note, ActivityImpl activity) {
    Step step = new Step(activity, note.get("about").deepCopy());
    step.activityInstance = note.path("activityInstance").textValue();
    step.gate = note.path("gate").textValue();
    step.isAnnounced = true;
    step.mayHaveActed = note.path("mayHaveActed").asBoolean();
    step.isStopped = note.path("isStopped").asBoolean();
    step.isFetched = note.path("isFetched").asBoolean();
    step.hasFailed = note.path("hasFailed").asBoolean();
    step.isPaused = note.path("isPaused").asBoolean();
    step.absorb(Access.restore(note));
    return step;
  }

  @Override
  ObjectNode note() {
    return super.note()
        .put("activityInstance", activityInstance)
        .put("gate", gate)
        .put("mayHaveActed", mayHaveActed)
        .put("isStopped", isStopped)
        .put("isFetched", isFetched)
        .put("hasFailed", hasFailed)
        .put("isPaused", isPaused)
        .set("about", about);
  }

  /** Takes the error that is looking for its handler in a frame. */
  void fail(Frame thrower) {
    failure = thrower.error;
    // A task that throws a BPMN error has decided against its effect. A called process may be half
    // done, and a task whose end listener throws is done.
    mayHaveActed &= !thrower.isDeliberate || isLeaving || Nodes.isCall(activity);
  }

  String id() {
    return about.get("execution").asText();
  }

  String effectKey() {
    return about.path("effect_key").textValue();
  }

  /** Names its activity and item. */
  String work() {
    return activity.getId() + "/" + about.path("item").asText();
  }

  ObjectNode event(String type) {
    return Events.of(type).setAll(about);
  }

  /**
   * Returns the abort of a step that was stopped from outside, and so may have read anything next.
   */
  ObjectNode abort(String reason) {
    return event(Events.ABORTED)
        .put("reason", Events.reason(reason))
        .put("effect_unknown", mayHaveActed);
  }
}
