package io.github.backstitchbpm.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The steps and checks that the tests of replayed events share. */
abstract class EventRig extends Rig {
  static final Map<String, Object> START = Map.of("a", 1, "b", 2, "c", 3, "d", 4);
  static final Bpmn FIRST = Bpmn.task("first", "d", "").async();
  static final Bpmn ASK = Bpmn.form("ask", "b");
  static final Bpmn IDLE = Bpmn.form("idle", "b");
  static final Bpmn REACT = Bpmn.task("react", "c", "x");
  static final Bpmn LAST = Bpmn.task("last", "a", "").async();

  static Map<String, Object> startWith(String field, int value) {
    Map<String, Object> corrected = new HashMap<>(START);
    corrected.put(field, value);
    return corrected;
  }

  void runToEnd(Bpmn body) {
    start(body, START);
    untilCompleted();
    assertEndsAsCleanRun(body, START);
    PLAIN.work.reset();
    WORK.calls.clear();
    operator.report();
  }

  void failAt(String activity, Bpmn body) {
    WORK.broken.add(activity);
    start(body, START);
    untilHalted();
    WORK.broken.clear();
    WORK.calls.clear();
  }

  void assertRecovered(Bpmn body, Map<String, Object> start, String... calls) {
    untilCompleted();
    assertEquals(List.of(calls), WORK.calls, operator::toString);
    assertEndsAsCleanRun(body, start);
    assertEquals(1, operator.list("incidents").size(), operator::toString);
  }
}
