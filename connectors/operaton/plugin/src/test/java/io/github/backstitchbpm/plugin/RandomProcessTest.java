package io.github.backstitchbpm.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The two rules, on random processes. {@code -Dseeds=150} tries more, and {@code -Dfrom=7} begins
 * at another.
 */
class RandomProcessTest extends Rig {
  static IntStream seeds() {
    int from = Integer.getInteger("from", 1);
    return IntStream.range(from, from + Integer.getInteger("seeds", 15));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void endsAsWithoutThePlugin(int seed) {
    RandomProcess process = new RandomProcess(seed);
    start(process.body, process.start);
    untilCompleted();

    assertEndsAsCleanRun(process.body, process.start);
    assertEquals(
        PLAIN.work.calls.stream().sorted().toList(), WORK.calls.stream().sorted().toList());
    assertEquals(List.of(), operator.list("incidents"));
    ENGINE
        .variables(instance)
        .forEach(
            (name, value) ->
                assertEquals(
                    Json.of(value).toString(),
                    operator.theCase().get("fields").path(name).toString(),
                    name));
    // The file cannot show a local variable's field, or what a task writes before it throws.
    operator
        .theCase()
        .path("deviations")
        .forEach(
            deviation ->
                assertTrue(
                    deviation.toString().matches(".*(_local@\\d|_caught).*"), operator::toString));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void recoversToTheEndOfTheCleanRun(int seed) {
    RandomProcess process = new RandomProcess(seed);
    WORK.broken.add(process.random.nextInt(3) == 0 ? "last" : process.pick(process.breakable));
    start(process.body, process.start);
    ENGINE.drain();
    Engine.await(() -> operator, () -> ENGINE.unsent() == 0);
    if (!operator.status().equals("halted")) {
      // The broken task was on another branch, or it threw at a caller. Either way the engine has
      // no incident.
      operator.report();
    }
    Engine.await(
        () -> operator,
        () ->
            ENGINE.runtime.createProcessInstanceQuery().active().count() == 0
                && ENGINE.unsent() == 0);
    WORK.broken.clear();
    String field = process.pick(List.of("a", "b", "c"));
    int value = 10 + process.random.nextInt(6);
    operator.correct(
        "{'" + field + "': " + value + "}", process.random.nextBoolean() ? "now" : "if_changed");
    until(
        () -> {
          if (operator.status().equals("halted")) { // a parallel branch had failed as well
            assertFalse(operator.incident().get("by_server").asBoolean(), operator::toString);
            assertTrue(
                operator.incident().get("reason").asText().contains("out of order"),
                operator::toString);
            operator.approve("{'remedy': 'retry'}");
          }
          return operator.status().equals("completed")
              && ENGINE.runtime.createProcessInstanceQuery().count() == 0;
        });

    process.start.put(field, value);
    assertEndsAsCleanRun(process.body, process.start);
  }
}
