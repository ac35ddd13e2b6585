package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.operaton.bpm.engine.impl.interceptor.CommandContext;
import org.operaton.bpm.engine.impl.persistence.entity.ExecutionEntity;

/**
 * What one transaction of the engine does to one process instance. Whatever happens in an instance
 * that it has called is part of that call, and has a trace of its own as well.
 */
final class Trace {
  final ExecutionEntity root;
  final Deque<Frame> frames = new ArrayDeque<>();
  final Steps steps = new Steps(this);
  final Observer observer = new Observer(this);
  final Cues cues = new Cues(this);
  final Races races = new Races(this);
  final Follower follower = new Follower(this);

  final Intent intent;
  final ArrayNode events = Json.array();
  private final Recorder recorder;
  private final CommandContext context;
  private Notes notes;
  private Clock clock;
  private boolean isQuiet;
  private String idPrefix;
  private int ids;

  Trace(Recorder recorder, ExecutionEntity root) {
    this.recorder = recorder;
    this.root = root;
    context = recorder.context;
    intent = new Intent(this, recorder.intents);
  }

  /** Returns the trace of the instance that has called this one, or null. */
  Trace caller() {
    ExecutionEntity call = root.getSuperExecution();
    return call == null ? null : recorder.traceOf(call);
  }

  Trace outermost() {
    Trace caller = caller();
    return caller == null ? this : caller.outermost();
  }

  /** Returns an execution of this instance itself or, for one in a called instance, the call's. */
  ExecutionEntity tokenOf(ExecutionEntity execution) {
    ExecutionEntity instance = execution.getProcessInstance();
    return instance.getId().equals(root.getId())
        ? execution
        : tokenOf(instance.getSuperExecution());
  }

  Notes notes() {
    if (notes == null) {
      notes = isNew() ? new Notes() : new Store(context).notesOf(root.getId());
    }
    return notes;
  }

  /** Reports whether this transaction has created the instance. */
  boolean isNew() {
    return context.getDbEntityManager().getDbEntityCache().isTransient(root);
  }

  /** Makes a new instance go on with an earlier one's case. */
  void adopt(Notes earlier) {
    notes = earlier;
  }

  Values values() {
    return new Values(notes());
  }

  boolean isFollowed() {
    return notes().has(Notes.KEY);
  }

  /** Reports whether a plan began this run. */
  boolean asks() {
    return notes().has(Notes.PLAN);
  }

  /** Reports whether the plugin itself is at work, which is not to be observed. */
  boolean isQuiet() {
    return isQuiet;
  }

  void quietly(Runnable work) {
    quietly(
        () -> {
          work.run();
          return null;
        });
  }

  <T> T quietly(Supplier<T> work) {
    boolean was = isQuiet;
    isQuiet = true;
    try {
      return work.get();
    } finally {
      isQuiet = was;
    }
  }

  String job() {
    return context.getCurrentJob() == null ? null : context.getCurrentJob().getId();
  }

  String newId() {
    if (idPrefix == null) { // a secure random number is slow, so a transaction draws one
      idPrefix = UUID.randomUUID() + "-";
    }
    return idPrefix + ids++;
  }

  long now() {
    if (clock == null) {
      clock = new Clock(notes());
    }
    return clock.now();
  }

  void emit(ObjectNode event) {
    events.add(event.put("run", notes().run()).put(Events.TIME, now()));
    for (String field : (Iterable<String>) event.path("outputs")::fieldNames) {
      notes.put(Notes.WRITER + field, event.get("activity"));
    }
  }

  /** Sets variables from fields, each in its scope as seen from a token. */
  void apply(ExecutionEntity token, JsonNode fields) {
    for (Map.Entry<String, JsonNode> field : fields.properties()) {
      ExecutionEntity holder = quietly(() -> Scopes.holder(token, field.getKey()));
      String name = Scopes.name(field.getKey());
      if (field.getValue().isNull()) {
        holder.removeVariableLocal(name);
      } else {
        holder.setVariableLocal(name, values().decode(field.getKey(), field.getValue()), true);
      }
    }
  }

  /**
   * Returns the journal's entry for a transaction that is about to commit, or null if it has
   * nothing to say.
   */
  Entry commit() {
    observer.settleOutside();
    if (notes == null || !isFollowed()) {
      return null;
    }
    Migration.notice(this);
    follower.finish();
    steps.store();
    intent.settle();
    if (events.isEmpty() && notes.changes().isEmpty()) {
      return null;
    }
    if (clock != null) {
      notes.put(Notes.TIME, LongNode.valueOf(now()));
    }
    if (job() != null && !events.isEmpty() && !events.get(0).has(Events.JOB)) {
      ((ObjectNode) events.get(0)).put(Events.JOB, job());
    }
    if (steps.origin() != null && !events.isEmpty()) {
      ((ObjectNode) events.get(0)).put(Events.ORIGIN, steps.origin());
    }
    return new Entry(notes.text(Notes.KEY), root.getId(), notes.changes(), events, null);
  }

  /**
   * Returns the journal's entry for a transaction that was rolled back, or null if it did no work.
   */
  Entry rollBack() {
    ObjectNode failure = follower.failure();
    intent.settle();
    if (notes == null || !isFollowed() || (events.isEmpty() && failure == null)) {
      return null;
    } else if (notes.isCalled() && notes.changes().has(Notes.KEY)) {
      return null; // it is gone, and the attempt at its call has its effects
    }
    ObjectNode attempt = attempt(failure, notes.changes());
    return new Entry(notes.text(Notes.KEY), root.getId(), Json.object(), events, attempt);
  }

  /** Describes the transaction as one that does not commit. The failure may be null. */
  ObjectNode attempt(ObjectNode failure, ObjectNode lostNotes) {
    ObjectNode attempt =
        Json.object().put("job", job()).put("origin", steps.origin()).put("run", notes.run());
    if (failure != null) {
      attempt.set("failure", failure.put("run", notes.run()).put(Events.TIME, now()));
    }
    // The instance may have been started by an earlier call in the caller's own transaction.
    ObjectNode kept = attempt.putObject("notes");
    List.of(Notes.KEY, Notes.UID, Notes.ORIGIN).forEach(name -> kept.set(name, notes.get(name)));
    kept.setAll(lostNotes);
    return attempt;
  }
}
