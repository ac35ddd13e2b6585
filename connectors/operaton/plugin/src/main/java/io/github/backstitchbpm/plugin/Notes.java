package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What the plugin remembers about one case, as values by name.
 *
 * <p>A transaction of the engine stores only its changes, in a row of its own. Parallel branches
 * therefore never wait for each other, or fail, on account of the plugin.
 */
final class Notes {
  /** The case's key in Backstitch. An instance that has none is not followed. */
  static final String KEY = "key";

  /** A random name that the ids of its events and runs are made from. */
  static final String UID = "uid";

  /** The engine's process definition, start event, business key and tenant, for a restart. */
  static final String ORIGIN = "origin";

  /** The process definition that the engine has last moved the instance to. */
  static final String MIGRATED = "migrated";

  /** Set if another instance has called it: see {@link Calls}. */
  static final String CALLED = "called";

  /** The names of the start values. */
  static final String START_FIELDS = "start";

  /** The plan that began the present run. A run that a plan began asks before each step. */
  static final String PLAN = "plan";

  /** The latest time at which one of its transactions has ended: see {@link Clock}. */
  static final String TIME = "time";

  /** The latest plan for which the running work has been reported as stopped. */
  static final String STOPPED_FOR = "stopped";

  /** The latest plan that was refused. */
  static final String REFUSED = "refused";

  /** Why the instance cannot be replayed. */
  static final String OBSTACLE = "obstacle";

  /** Set once a token has ended of an error that nothing caught. */
  static final String FAILED = "failed";

  /** Set while the plugin has the instance suspended. */
  static final String SUSPENDED = "suspended";

  /** The instance that runs the latest compensation handler. */
  static final String HANDLER = "handler";

  /** Before an execution's number and an attempt: its compensation has been begun. */
  static final String COMPENSATION = "compensation/";

  /** Before a step's id: the step, while it is open. */
  static final String STEP = "step/";

  /** Before a step's id: Backstitch's answer to its start. */
  static final String ANSWER = "answer/";

  /** Before an activity and item: how often this run has come to it. */
  static final String COUNT = "count/";

  /** Before a field: the engine's type for its plain values. */
  static final String TYPE = "type/";

  /** Before a field: the activity that last wrote it. */
  static final String WRITER = "writer/";

  /** Before a field that code outside the tasks has written. */
  static final String BY_CODE = "bycode/";

  /** Before a field that was written from outside the process. */
  static final String FROM_OUTSIDE = "outside/";

  /** Before an effect key: anything that its step wrote before an event cut it short. */
  static final String LEFT = "left/";

  /**
   * Before an effect key and a count: one of the {@link Cues} of its step. So too for an end event.
   */
  static final String CUE = "cue/";

  /** Before an activity and item: the effect key whose cues its next run takes over. */
  static final String BEQUEST = "bequest/";

  /** When each activity and item that this run may do again first ended. */
  static final String REDONE = "redone";

  /** Before a token at an event-based gateway, or the event that has come to it: their race. */
  static final String RACE = "race/";

  /** Before an event-based gateway, an item and a count: the event that came first. */
  static final String WINNER = "winner/";

  /** Before the start of one of the process's event subprocesses: it has occurred in this run. */
  static final String FIRED = "fired/";

  /** Before an event subprocess: what its conditions have read. */
  static final String CONDITIONS = "conditions/";

  /** Before a key of code outside the tasks, an item and a count: what it saw and wrote. */
  static final String RESULT = "result/";

  private final ObjectNode all = Json.object();
  private final ObjectNode changes = Json.object();

  /** Takes in changes that are stored already. */
  void fold(JsonNode stored) {
    stored
        .properties()
        .forEach(
            entry -> {
              if (entry.getValue().isNull()) {
                all.remove(entry.getKey());
              } else if (!entry.getKey().equals(TIME)
                  || entry.getValue().asLong() > get(TIME).asLong()) {
                all.set(entry.getKey(), entry.getValue());
              }
            });
  }

  boolean has(String name) {
    return all.has(name);
  }

  JsonNode get(String name) {
    return all.path(name);
  }

  String text(String name) {
    return all.path(name).textValue();
  }

  void put(String name, String value) {
    put(name, TextNode.valueOf(value));
  }

  void put(String name, int value) {
    put(name, all.numberNode(value));
  }

  void put(String name, JsonNode value) {
    if (!value.equals(all.get(name))) {
      all.set(name, value);
      changes.set(name, value);
    }
  }

  void remove(String name) {
    if (all.remove(name) != null) {
      changes.putNull(name);
    }
  }

  void removeAll(String prefix) {
    under(prefix).keySet().forEach(name -> remove(prefix + name));
  }

  /** Returns the notes whose names have a prefix, by the rest of their names. */
  Map<String, JsonNode> under(String prefix) {
    Map<String, JsonNode> found = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> entry : all.properties()) {
      if (entry.getKey().startsWith(prefix)) {
        found.put(entry.getKey().substring(prefix.length()), entry.getValue());
      }
    }
    return found;
  }

  /** Counts one more arrival at something in this run, and returns its number. */
  int count(String what) {
    int count = get(COUNT + what).asInt() + 1;
    put(COUNT + what, count);
    return count;
  }

  /** Records why the instance cannot be replayed. The first reason stays. */
  void obstruct(String reason) {
    if (!has(OBSTACLE)) {
      put(OBSTACLE, reason);
    }
  }

  boolean isCalled() {
    return has(CALLED);
  }

  String run() {
    return runOf(get(PLAN).asInt());
  }

  String runOf(int plan) {
    return text(UID) + "/" + plan;
  }

  ObjectNode all() {
    return all;
  }

  ObjectNode changes() {
    return changes;
  }
}
