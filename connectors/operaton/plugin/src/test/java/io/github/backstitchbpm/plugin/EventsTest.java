package io.github.backstitchbpm.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.operaton.bpm.engine.delegate.BpmnError;
import org.operaton.bpm.engine.impl.persistence.entity.TimerEntity;
import org.operaton.bpm.engine.impl.util.ClockUtil;
import org.operaton.bpm.engine.runtime.Job;

/** A recovery does not wait again for the messages and timers that it keeps. */
class EventsTest extends EventRig {
  private static Stream<Object[]> models(String event, String name) {
    Bpmn race =
        name.equals("timer")
            ? Bpmn.race("race", Bpmn.sequence(Bpmn.timer("late"), REACT), Bpmn.message("idle"))
            : Bpmn.race("race", Bpmn.sequence(Bpmn.message("hear"), REACT), Bpmn.timer("late"));
    Bpmn scope = Bpmn.subprocess("scope", Bpmn.sequence(FIRST, IDLE));
    Bpmn waiting = Bpmn.subprocess("scope", Bpmn.sequence(FIRST, ASK));
    Bpmn stop = Bpmn.node("intermediateCatchEvent", "enough", "", event);
    return Stream.of(
            Map.entry(
                "reminder", Bpmn.sequence(FIRST, ASK.noticing("ask_during", event, REACT), LAST)),
            Map.entry(
                "reminder on a subprocess",
                Bpmn.sequence(waiting.noticing("ask_during", event, REACT), LAST)),
            Map.entry("event gateway", Bpmn.sequence(FIRST, race, LAST)),
            Map.entry(
                "interrupted subprocess",
                Bpmn.sequence(scope.catching("idle_during", event, REACT), LAST)),
            Map.entry(
                "terminate",
                Bpmn.sequence(
                    FIRST,
                    Bpmn.sequence(REACT, IDLE)
                        .forking("fork", Bpmn.sequence(stop, LAST, Bpmn.terminate("stop"))))),
            Map.entry(
                "event subprocess",
                Bpmn.sequence(FIRST, ASK, LAST).handling("ask_during", false, event, REACT)),
            Map.entry(
                "interrupting event subprocess",
                Bpmn.sequence(FIRST, IDLE)
                    .handling("idle_during", true, event, Bpmn.sequence(REACT, LAST))))
        .map(model -> new Object[] {model.getKey() + ", " + name, model.getValue()});
  }

  static Stream<Object[]> models() {
    return Stream.concat(models(Bpmn.TIMER, "timer"), models(Bpmn.MESSAGE, "message"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("models")
  void keepsTheEventAndWhatItLedTo(String name, Bpmn body) {
    failAt("last", body);
    operator.approve("{'remedy': 'retry'}");
    assertRecovered(body, START, "last");
    assertEquals(List.of(), WORK.undone);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("models")
  void redoesWhatTheEventLedToWithoutWaitingForIt(String name, Bpmn body) {
    runToEnd(body);
    operator.correct("{'c': 7}", name.endsWith("timer") ? "now" : "if_changed");
    untilCompleted();
    assertEquals("react", WORK.calls.get(0), operator::toString);
    assertTrue(List.of("react", "last").containsAll(WORK.calls), WORK.calls::toString);
    assertEndsAsCleanRun(body, startWith("c", 7));
    assertEquals(1, operator.list("incidents").size(), operator::toString);

    PLAIN.work.reset();
    WORK.calls.clear();
    operator.report();
    operator.correct("{'c': 8}", name.endsWith("timer") ? "if_changed" : "now");
    untilCompleted();
    assertTrue(List.of("react", "last").containsAll(WORK.calls), WORK.calls::toString);
    assertEndsAsCleanRun(body, startWith("c", 8));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("models")
  void waitsAgainIfTheWaitIsRedone(String name, Bpmn body) {
    failAt("last", body);
    operator.correct("{'b': 7, 'd': 8}", "now");
    untilCompleted();
    assertEndsAsCleanRun(body, Map.of("a", 1, "b", 7, "c", 3, "d", 8));
    assertEquals(1, operator.list("incidents").size(), operator::toString);
  }

  @Test
  void sendsFailedRemindersOnceAndOffersTheirTaskAgain() {
    ENGINE.neglected.add("ask");
    Bpmn body =
        ASK.noticing("ask_during", Bpmn.TIMER, Bpmn.sequence(Bpmn.task("note", "a", ""), REACT));
    failAt("react", body);
    ENGINE.neglected.clear();
    operator.correct("{'c': 7}", "now");
    assertRecovered(body, startWith("c", 7), "react", "ask");
  }

  @Test
  void keepsTheReminderOfSubprocessesWhoseLaterTaskIsRedone() {
    Bpmn scope = Bpmn.subprocess("scope", Bpmn.sequence(FIRST, ASK));
    Bpmn body = Bpmn.sequence(scope.noticing("ask_during", Bpmn.TIMER, REACT), LAST);
    failAt("last", body);
    operator.correct("{'b': 7}", "now");
    assertRecovered(body, startWith("b", 7), "ask", "last");
  }

  @Test
  void retriesWorkThatFailedInTheTransactionOfItsBoundaryEvent() {
    Bpmn body = IDLE.catching("idle_during", Bpmn.TIMER, REACT);
    failAt("react", body);
    operator.approve("{'remedy': 'retry'}");
    assertRecovered(body, START, "react");
  }

  @Test
  void takesTheRemindersThatWereSentOffTheirCycle() {
    ENGINE.neglected.addAll(List.of("timers", "ask"));
    String cycle = "<timerEventDefinition><timeCycle>R3/P1D</timeCycle></timerEventDefinition>";
    start(ASK.noticing("remind", cycle, REACT), START);
    try {
      for (int sent = 0; sent < 2; sent++) {
        ClockUtil.setCurrentTime(new Date(timer().getDuedate().getTime() + 1000));
        ENGINE.drain();
      }
    } finally {
      ClockUtil.reset();
    }
    untilSent();
    operator.report();
    operator.correct("{'c': 7}", "now");
    until(() -> WORK.count("react") == 4 && tasks() == 1);
    assertEquals(List.of("react[7]", "react[7]"), WORK.standing());
    assertTrue(((TimerEntity) timer()).getRepeat().startsWith("R1/"));
  }

  private static Job timer() {
    return ENGINE.engine.getManagementService().createJobQuery().timers().singleResult();
  }

  private static long tasks() {
    return ENGINE.engine.getTaskService().createTaskQuery().active().count();
  }

  @ParameterizedTest
  @ValueSource(strings = {"now", "if_changed"})
  void letsAnotherEventWinOnceTheTimerIsCorrected(String undo) {
    Bpmn late =
        Bpmn.node("intermediateCatchEvent", "late", "", Bpmn.TIMER.replace("P1D", "P${b}D"));
    Bpmn body =
        Bpmn.sequence(Bpmn.race("race", Bpmn.sequence(late, REACT), Bpmn.message("hear")), LAST);
    ENGINE.neglected.add("hear");
    failAt("last", body);
    ENGINE.neglected.clear();
    operator.correct("{'b': 7}", undo);
    assertRecovered(body, startWith("b", 7), "hear", "last");
  }

  static Stream<Bpmn> listeners() {
    return Stream.of(
        Bpmn.message("hear"),
        Bpmn.race("race", Bpmn.message("hear"), Bpmn.timer("idle")),
        IDLE.catching("hear", Bpmn.MESSAGE, REACT));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("listeners")
  void waitsAgainForMessagesWhoseCorrelationKeyIsCorrected(Bpmn listener) {
    Bpmn body = Bpmn.sequence(listener, LAST);
    WORK.broken.add("last");
    start(body, START);
    ENGINE.runtime.correlateMessage("message", Map.of("d", 4), Map.of("hear_out", 0));
    untilHalted();
    WORK.broken.clear();
    operator.correct("{'d': 7}", "if_changed");
    untilCompleted();
    assertEquals(1, WORK.count("hear"));
    assertEndsAsCleanRun(body, startWith("d", 7));
  }

  static Stream<Bpmn> silences() {
    String onFlow = "<extensionElements>%s</extensionElements>";
    Bpmn nothing = Bpmn.node("task", "nothing");
    return Stream.of(
        IDLE.catching("hear", Bpmn.MESSAGE, REACT),
        Bpmn.subprocess("scope", IDLE)
            .extended(Bpmn.silent("end"))
            .catching("hear", Bpmn.MESSAGE, REACT),
        nothing.then(onFlow.formatted(Bpmn.silent("take")), REACT),
        Bpmn.race("race", Bpmn.message("hear").then("", REACT), Bpmn.timer("idle"))
            .extended(Bpmn.silent("end")),
        nothing.then(
            onFlow.formatted(Bpmn.listener("take", "work.isSmall(execution, 'b')")), REACT),
        Bpmn.subprocess("scope", REACT).extended(Bpmn.silent("start") + Bpmn.silent("end")),
        Bpmn.sequence(
            Bpmn.node("exclusiveGateway", "pass")
                .extended(Bpmn.silent("start") + Bpmn.silent("end")),
            REACT));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("silences")
  void keepsWhatFollowsMessagesAndListenersThatWroteNothing(Bpmn silent) {
    Bpmn body = Bpmn.sequence(silent, Bpmn.task("next", "d", ""), LAST);
    WORK.broken.add("last");
    start(body, START);
    ENGINE.runtime.createMessageCorrelation("message").correlateAll();
    untilHalted();
    WORK.broken.clear();
    WORK.calls.clear();
    operator.correct("{'a': 7}", "now");
    untilCompleted();
    assertEquals(List.of("last"), WORK.calls, operator::toString);
    assertEquals(List.of("last[7]", "next[4]", "react[3]"), WORK.standing());
    assertEquals(1, operator.list("incidents").size(), operator::toString);
    assertFalse(operator.theCase().has("deviations"), operator::toString);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "b"})
  void followsWhatTheEndListenersOfEventGatewaysWrite(String corrected) {
    WORK.code.put("race", execution -> execution.setVariable("z", execution.getVariable("b")));
    Bpmn race =
        Bpmn.race(
                "race",
                Bpmn.message("hear").then("", Bpmn.task("use", "z", "")),
                Bpmn.timer("idle"))
            .extended(Bpmn.listener("end", "work.call(execution)"));
    Bpmn body = Bpmn.sequence(race, LAST);
    failAt("last", body);
    operator.correct("{'" + corrected + "': 7}", "now");
    untilCompleted();
    assertEndsAsCleanRun(body, startWith(corrected, 7));
    assertEquals(corrected.equals("b") ? 1 : 0, WORK.count("use"), operator::toString);
    assertEquals(1, operator.list("incidents").size(), operator::toString);
  }

  @Test
  void waitsAgainAtTheGatewayWhenRolledBackToItsEvent() {
    Bpmn body = Bpmn.sequence(Bpmn.race("race", Bpmn.message("hear"), Bpmn.timer("late")), LAST);
    failAt("last", body);
    operator.approve(
        "{'remedy': 'rollback', 'point': " + operator.execution("hear").get("id") + "}");
    assertRecovered(body, START, "hear", "last");
  }

  @Test
  void goesOnWithTerminatedWorkIfTheNewRunDoesNotTerminate() {
    Bpmn stop = Bpmn.terminate("stop");
    Bpmn check =
        Bpmn.sequence(Bpmn.message("hear"), Bpmn.node("exclusiveGateway", "choice"))
            .then(Bpmn.condition("a != 1"), REACT)
            .beside(
                new Bpmn(
                    "", "", stop.xml() + Bpmn.flow("choice", "stop", Bpmn.condition("a == 1"))));
    Bpmn body = Bpmn.sequence(Bpmn.parallel("both", check, Bpmn.timer("pause")), LAST);
    runToEnd(body);
    operator.correct("{'a': 7}", "now");
    assertRecovered(body, startWith("a", 7), "react", "timer", "last");
  }

  @Test
  void followsCorrectionsThroughTheGatewaysOfAnEventSubprocess() {
    WORK.code.put(
        "check",
        execution -> {
          throw new BpmnError("no");
        });
    Bpmn choice =
        Bpmn.split(
            "exclusive", "choice", "a == 1", REACT, "a != 1", Bpmn.task("other", "code", ""));
    Bpmn body =
        Bpmn.sequence(FIRST, Bpmn.code("check"))
            .handling(
                "on",
                true,
                "<errorEventDefinition operaton:errorCodeVariable='code'/>",
                choice.then("", Bpmn.node("endEvent", "over")));
    runToEnd(body);
    operator.correct("{'a': 7}", "now");
    assertRecovered(body, startWith("a", 7), "other");
  }
}
