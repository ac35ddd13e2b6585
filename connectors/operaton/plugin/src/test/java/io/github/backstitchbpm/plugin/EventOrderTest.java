package io.github.backstitchbpm.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.operaton.bpm.engine.ProcessEngineException;
import org.operaton.bpm.engine.delegate.BpmnError;
import org.operaton.bpm.engine.impl.util.ClockUtil;

/** A replay has events come in the order that they had, and lets no new one overtake them. */
class EventOrderTest extends EventRig {
  @ParameterizedTest
  @CsvSource({"now, false", "if_changed, false", "now, true", "if_changed, true"})
  void repeatsMessagesInTheirOrderBeforeTheirTaskEnds(String undo, boolean isSubprocess) {
    failAfterMoves(isSubprocess, Duration.ZERO);
    operator.correct("{'c': 7}", undo);
    untilCompleted();
    assertEquals(List.of("check", "check", "ship"), WORK.calls, operator::toString);
    assertEquals(
        List.of(
            "check[Bergen, 7]",
            "check[Oslo, 7]",
            "ship[Bergen, " + Work.result("check[Bergen, 7]") + "]"),
        WORK.standing());
  }

  @Test
  void keepsThatOrderIfTheFirstCameToNodesWithFastClocks() {
    failAfterMoves(false, Duration.ofMinutes(1));
    ENGINE.neglected.add("check");
    operator.correct("{'c': 7}", "now");
    until(() -> checks() > 0);
    // The pauses get their turns, and must all find that the first check is yet to be done.
    for (int round = 0; round < 5; round++) {
      var jobs = ENGINE.engine.getManagementService();
      jobs.createJobQuery().list().forEach(job -> jobs.executeJob(job.getId()));
      untilSent();
    }
    assertEquals("Oslo", ENGINE.variables(instance).get("address"));
    ENGINE.neglected.remove("check");
    untilCompleted();
    assertEquals(List.of("check", "check", "ship"), WORK.calls, operator::toString);
  }

  private static long checks() {
    return ENGINE.engine.getExternalTaskService().createExternalTaskQuery().count();
  }

  /**
   * Two messages change an address while a task is open, and the step after that fails.
   *
   * @param lead how far the clock is ahead of the rest while the first is dealt with
   */
  private void failAfterMoves(boolean isSubprocess, Duration lead) {
    ENGINE.neglected.addAll(List.of("moved", "ask"));
    WORK.broken.add("ship");
    Bpmn check =
        Bpmn.external("check", "address c").undoneBy(Bpmn.service("back", "work.undo(execution)"));
    Bpmn waiting =
        isSubprocess
            ? ASK.handling("moved", false, Bpmn.MESSAGE, check)
            : ASK.noticing("moved", Bpmn.MESSAGE, check);
    start(Bpmn.sequence(waiting, Bpmn.task("ship", "address check_out", "").async()), START);
    ClockUtil.offset(lead.toMillis());
    try {
      move("Oslo");
      ENGINE.drain();
    } finally {
      ClockUtil.reset();
    }
    move("Bergen");
    ENGINE.drain();
    ENGINE.neglected.remove("ask");
    untilHalted();
    WORK.broken.clear();
    WORK.calls.clear();
  }

  private void move(String address) {
    ENGINE
        .runtime
        .createMessageCorrelation("message")
        .processInstanceId(instance)
        .setVariable("address", address)
        .correlate();
  }

  @Test
  void turnsAwayNewMessagesWhileItRepeatsOldOnes() {
    failAfterMoves(false, Duration.ZERO);
    ENGINE.neglected.add("check");
    operator.correct("{'c': 7}", "now");
    until(() -> checks() == 1);
    String reason = assertThrows(ProcessEngineException.class, () -> move("Bodø")).getMessage();
    assertTrue(reason.contains("not yet ready for moved"), reason);
    ENGINE.neglected.remove("check");
    untilCompleted();
    assertEquals("Bergen", ENGINE.variables(instance).get("address"));
  }

  static Stream<Bpmn> watchedScopes() {
    Bpmn work = Bpmn.sequence(Bpmn.task("first", "d", "y"), IDLE);
    return Stream.of(
        Bpmn.subprocess("scope", work).catching("hear", Bpmn.MESSAGE, REACT.then("", LAST)),
        Bpmn.subprocess("scope", work.async()).catching("hear", Bpmn.MESSAGE, REACT.then("", LAST)),
        work.handling("hear", true, Bpmn.MESSAGE, REACT.then("", LAST)));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("watchedScopes")
  void turnsAwayMessagesThatWouldOvertakeKeptWork(Bpmn body) {
    failAt("last", body);
    operator.approve("{'remedy': 'retry'}");
    // No job runs meanwhile, so the token stays before the scope's first task.
    Engine.await(
        () -> operator, () -> ENGINE.runtime.createProcessInstanceQuery().active().count() == 1);
    var refusal = assertThrows(ProcessEngineException.class, () -> move("Oslo"));
    assertTrue(refusal.getMessage().contains("not yet ready for hear"), refusal::toString);
    assertRecovered(body, START, "last");
    assertFalse(operator.theCase().has("deviations"), operator::toString);
  }

  @Test
  void terminatesOnlyAfterWorkThatIsRedoneBesideIt() {
    Bpmn body =
        Bpmn.sequence(ASK, REACT, Bpmn.external("idle", "a"))
            .forking("fork", Bpmn.sequence(Bpmn.timer("enough"), Bpmn.terminate("stop")));
    runToEnd(body);
    operator.correct("{'b': 7}", "now");
    assertRecovered(body, startWith("b", 7), "ask");
  }

  static Stream<Bpmn> interruptions() {
    String error = "<errorEventDefinition/>";
    Bpmn wrong = Bpmn.node("endEvent", "wrong", "", "<errorEventDefinition errorRef='error'/>");
    Bpmn decline = Bpmn.code("decline");
    Bpmn report = Bpmn.task("report", "a x", "");
    return Stream.of(
        IDLE.handling("alarm", true, Bpmn.TIMER, report),
        Bpmn.sequence(
                Bpmn.timer("pause"),
                Bpmn.node(
                    "subProcess",
                    "scope",
                    "",
                    Bpmn.sequence(Bpmn.node("startEvent", "in"), Bpmn.node("task", "on"), wrong)
                        .xml()))
            .handling("alarm", true, error, report),
        Bpmn.sequence(Bpmn.timer("pause"), decline).handling("alarm", true, error, report));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("interruptions")
  void interruptsOnlyAfterThePathsThatHadEnded(Bpmn interrupted) {
    WORK.code.put(
        "decline",
        execution -> {
          throw new BpmnError("no" + execution.getVariable("a"));
        });
    Bpmn path =
        Bpmn.sequence(
            Bpmn.task("one", "b", ""),
            Bpmn.external("two", "a").undoneBy(Bpmn.service("back", "work.undo(execution)")),
            Bpmn.task("three", "b", ""),
            REACT);
    Bpmn body = interrupted.forking("fork", path);
    runToEnd(body);
    operator.correct("{'a': 7}", "now");
    untilCompleted();
    assertEndsAsCleanRun(body, startWith("a", 7));
    assertEquals(1, operator.list("incidents").size(), operator::toString);
  }

  @Test
  void doesNotLetPassedDeadlinesInterruptWorkThatWasInTime() {
    String deadline =
        "<timerEventDefinition><timeDate>2001-01-01T00:00:00Z</timeDate></timerEventDefinition>";
    Bpmn inTime =
        Bpmn.subprocess(
            "scope",
            Bpmn.sequence(
                Bpmn.service("one", "work.run(execution, 'b', '')"), Bpmn.node("task", "two")));
    Bpmn body = Bpmn.sequence(inTime.catching("idle", deadline, REACT), LAST);
    runToEnd(body);
    operator.correct("{'a': 7}", "now");
    assertRecovered(body, startWith("a", 7), "last");
    assertFalse(operator.theCase().has("deviations"), operator::toString);
  }
}
