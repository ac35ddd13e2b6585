package io.github.backstitchbpm.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.operaton.bpm.engine.ProcessEngineException;

/** One server and two engines, with and without the plugin, that the tests share. */
abstract class Rig {
  static final Server SERVER = new Server();
  static final Engine ENGINE = new Engine(SERVER);
  static final Engine PLAIN = new Engine(null);
  static final Work WORK = ENGINE.work;

  String instance;
  Operator operator;

  @AfterEach
  void forget() {
    Engine.await(
        () -> "the instances are deleted",
        () -> {
          try {
            ENGINE.reset();
            return true;
          } catch (ProcessEngineException e) {
            return false; // the plugin was changing one
          }
        });
    PLAIN.reset();
  }

  void start(Bpmn body, Map<String, Object> variables) {
    instance = ENGINE.start(body, variables);
    operator = new Operator(SERVER, instance);
  }

  /** Lets the engine work until something holds. */
  void until(Callable<Boolean> condition) {
    Engine.await(
        () -> operator + " thrown " + ENGINE.thrown.stream().limit(1).toList(),
        () -> {
          ENGINE.drain();
          return condition.call();
        });
  }

  void untilCompleted() {
    until(
        () ->
            operator.status().equals("completed")
                && ENGINE.runtime.createProcessInstanceQuery().count() == 0);
  }

  /** Waits for an incident, and for the instance to be suspended if it has not ended. */
  void untilHalted() {
    until(
        () ->
            operator.status().equals("halted")
                && ENGINE
                        .runtime
                        .createProcessInstanceQuery()
                        .processInstanceId(instance)
                        .active()
                        .count()
                    == 0
                && ENGINE.unsent() == 0);
  }

  /** Lets the engine do what it can, and waits until Backstitch has heard of it. */
  void untilSent() {
    until(() -> ENGINE.unsent() == 0);
  }

  /** Checks that the instance has ended as one does that had these start values all along. */
  void assertEndsAsCleanRun(Bpmn body, Map<String, Object> variables) {
    PLAIN.work.code.putAll(WORK.code);
    String clean = PLAIN.start(body, variables);
    PLAIN.drain();
    assertEquals("COMPLETED", PLAIN.history(clean).getState());
    assertEquals(
        PLAIN.variables(clean), ENGINE.variables(ENGINE.successor(instance)), operator::toString);
    assertEquals(PLAIN.work.standing(), WORK.standing(), operator::toString);
  }

  static Set<String> names(JsonNode object) {
    Set<String> names = new TreeSet<>();
    object.fieldNames().forEachRemaining(names::add);
    return names;
  }
}
