package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayDeque;
import java.util.Date;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.operaton.bpm.engine.RuntimeService;
import org.operaton.bpm.engine.impl.context.Context;
import org.operaton.bpm.engine.impl.persistence.entity.ExecutionEntity;
import org.operaton.bpm.engine.impl.persistence.entity.JobEntity;
import org.operaton.bpm.engine.impl.persistence.entity.ProcessDefinitionEntity;
import org.operaton.bpm.engine.impl.pvm.process.ActivityImpl;
import org.operaton.bpm.engine.impl.util.ClockUtil;

/** A case and its process instance, in a transaction of the node that has the lease. */
final class Instance {
  final Store store;
  final Tables.CaseRow row;
  final Notes notes;

  /** Null if the instance has ended. */
  final ExecutionEntity root;

  Instance(Store store, String key) {
    this.store = store;
    row = store.read().findCase(key);
    root = Context.getCommandContext().getExecutionManager().findExecutionById(row.instance());
    notes = root == null ? store.notesOf(row.instance()) : trace().notes();
  }

  Trace trace() {
    return Recorder.current().traceOf(root);
  }

  ProcessDefinitionEntity definition() {
    String id = Migration.definitionOf(notes);
    return Context.getProcessEngineConfiguration()
        .getDeploymentCache()
        .findDeployedProcessDefinitionById(id);
  }

  /** Creates an instance that is like the first, and has not started. */
  ExecutionEntity createAt(ActivityImpl activity) {
    JsonNode origin = notes.get(Notes.ORIGIN);
    ExecutionEntity created =
        definition().createProcessInstance(origin.path("businessKey").textValue(), null, activity);
    created.setTenantId(origin.path("tenant").textValue());
    return created;
  }

  /**
   * Reports whether Backstitch has yet to hear something of the case, so that its status may be out
   * of date.
   */
  boolean isAhead() {
    return store.read().unsent(row) > 0;
  }

  /** Returns the times until which nodes have locked the instance's jobs. */
  Stream<Date> locks() {
    if (root == null) {
      return Stream.empty();
    }
    return Context.getCommandContext()
        .getJobManager()
        .findJobsByProcessInstanceId(root.getId())
        .stream()
        .filter(job -> job.getLockOwner() != null)
        .map(JobEntity::getLockExpirationTime)
        .filter(Objects::nonNull);
  }

  /**
   * Reports whether a node may be running one of its jobs, whose effects are yet to be recorded.
   */
  boolean isBusy() {
    return locks().anyMatch(ClockUtil.getCurrentTime()::before);
  }

  /** Adds events, and the changes to the notes, to the journal. */
  void record(ObjectNode... events) {
    long now = new Clock(notes).now();
    for (ObjectNode event : events) {
      event.put(Events.TIME, now);
      if (!event.has("run")) {
        event.put("run", notes.run());
      }
    }
    store.append(Entry.of(row.caseKey(), row.instance(), notes.changes(), events));
    notes.changes().removeAll();
  }

  /** Suspends or activates the instance with those that it has called. */
  void setSuspended(boolean suspended) {
    RuntimeService runtime = Context.getProcessEngineConfiguration().getRuntimeService();
    Deque<String> ids = new ArrayDeque<>(List.of(root.getId()));
    while (!ids.isEmpty()) {
      String id = ids.pop();
      if (suspended) {
        runtime.suspendProcessInstanceById(id);
      } else {
        runtime.activateProcessInstanceById(id);
      }
      runtime
          .createProcessInstanceQuery()
          .superProcessInstanceId(id)
          .list()
          .forEach(called -> ids.add(called.getId()));
    }
  }
}
