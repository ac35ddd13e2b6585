package io.github.backstitchbpm.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.InputStream;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.operaton.bpm.engine.delegate.BpmnError;
import org.operaton.bpm.engine.variable.VariableMap;
import org.operaton.bpm.engine.variable.Variables;
import org.operaton.bpm.engine.variable.value.FileValue;
import org.operaton.bpm.engine.variable.value.TypedValue;

/** Approved plans, applied to the real engine. */
class RecoveryTest extends Rig {
  private static final Map<String, Object> START = Map.of("day", 12, "person", "Ada");
  private static final Bpmn TRIP =
      Bpmn.sequence(
          Bpmn.task("reserve", "day", "seat"),
          Bpmn.task("ticket", "seat", "number"),
          Bpmn.task("insure", "person", "policy"),
          Bpmn.task("send", "number policy", "").async());

  private void failAtSend(Bpmn body, Map<String, Object> variables) {
    WORK.broken.add("send");
    start(body, variables);
    untilHalted();
    WORK.broken.clear();
    WORK.calls.clear();
  }

  @ParameterizedTest
  @ValueSource(strings = {"now", "if_changed"})
  void undoesAndRedoesOnlyWhatTheCorrectionAffects(String undo) {
    failAtSend(TRIP, START);
    operator.correct("{'day': 21}", undo);
    untilCompleted();

    assertEquals(List.of("ticket[" + Work.result("reserve[12]") + "]", "reserve[12]"), WORK.undone);
    assertEquals(List.of("reserve", "ticket", "send"), WORK.calls);
    assertEquals("COMPLETED", ENGINE.history(instance).getState());
    assertEquals(
        0,
        ENGINE
            .engine
            .getHistoryService()
            .createHistoricIncidentQuery()
            .processInstanceId(instance)
            .open()
            .count());
    assertEndsAsCleanRun(TRIP, Map.of("day", 21, "person", "Ada"));
  }

  @Test
  void keepsWhatIsSetAsideIfItsInputsComeOutTheSame() {
    AtomicInteger day = new AtomicInteger(12);
    WORK.code.put(
        "enter", execution -> execution.setVariables(Map.of("day", day.get(), "person", "Ada")));
    Bpmn body = Bpmn.sequence(Bpmn.code("enter"), TRIP);
    failAtSend(body, Map.of());
    day.set(21);
    operator.approve("{'remedy': 'rollback', 'point': 1, 'undo': 'if_changed'}");
    untilCompleted();
    assertEquals(List.of("enter", "reserve", "ticket", "send"), WORK.calls);
    assertEndsAsCleanRun(body, Map.of());
  }

  @Test
  void restartsAnInstanceThatHasEndedAndDoesSoTwice() {
    start(TRIP, START);
    untilCompleted();
    for (String fields : List.of("{'person': 'Bo'}", "{'day': 3}")) {
      operator.report();
      operator.correct(fields, "now");
      untilCompleted();
    }
    assertNotEquals(instance, ENGINE.successor(instance));
    assertEquals(
        List.of(2L, 2L, 3L),
        List.of(WORK.count("reserve"), WORK.count("insure"), WORK.count("send")));
    assertEndsAsCleanRun(TRIP, Map.of("day", 3, "person", "Bo"));
  }

  @Test
  void skipsKeptWaitsAndTheirListeners() {
    WORK.code.put("tell", execution -> {});
    ENGINE.deploy("kept.bpmn", Bpmn.task("inner", "", "").file("kept"));
    failAtSend(
        Bpmn.sequence(
            Bpmn.node("userTask", "ask"),
            Bpmn.message("hear"),
            Bpmn.timer("pause"),
            Bpmn.external("fetch", "person"),
            Bpmn.node("callActivity", "call", "calledElement='kept'", ""),
            Bpmn.node("task", "tell")
                .extended(
                    Bpmn.listener("start", "work.call(execution)")
                        + Bpmn.listener("end", "work.call(execution)")),
            TRIP),
        START);
    operator.approve("{'remedy': 'retry'}");
    untilCompleted();
    assertEquals(List.of("send"), WORK.calls);
    assertTrue(
        ENGINE
            .variables(instance)
            .keySet()
            .containsAll(List.of("ask_out", "hear_out", "fetch_out")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<timerEventDefinition><timeDuration>P1D</timeDuration></timerEventDefinition>",
        "<messageEventDefinition messageRef='message'/>"
      })
  void takesKeptBoundaryEventsAgain(String definition) {
    ENGINE.neglected.add("ask");
    failAtSend(
        Bpmn.sequence(
            Bpmn.node("userTask", "ask").catching(definition, Bpmn.task("remind", "person", "")),
            TRIP),
        START);
    final Map<String, Object> before = ENGINE.variables(instance);
    operator.approve("{'remedy': 'retry'}");
    untilCompleted();
    assertEquals(List.of("send"), WORK.calls);
    assertEquals(before, ENGINE.variables(instance));
  }

  @Test
  void takesAnErrorOutOfItsSubprocessAgain() {
    WORK.code.put(
        "check",
        execution -> {
          throw new BpmnError("no");
        });
    Bpmn guarded =
        Bpmn.subprocess(
                "scope", Bpmn.sequence(Bpmn.task("first", "person", ""), Bpmn.code("check")))
            .catching(
                "<errorEventDefinition operaton:errorCodeVariable='code'/>",
                Bpmn.task("explain", "code", ""));
    Bpmn body = Bpmn.sequence(guarded, TRIP);
    failAtSend(body, START);
    operator.correct("{'day': 21}", "now");
    untilCompleted();
    assertEquals(List.of("reserve", "ticket", "send"), WORK.calls);
    assertEndsAsCleanRun(body, Map.of("day", 21, "person", "Ada"));
  }

  @Test
  void followsCorrectedCollections() {
    Bpmn body =
        Bpmn.sequence(
            Bpmn.task("pay", "each", "").forEach("payees", "each", true),
            Bpmn.task("send", "", "").async());
    failAtSend(body, Map.of("payees", new ArrayList<>(List.of("Ada", "Bo", "Cy"))));
    operator.correct("{'payees': ['Ada', 'Bob', 'Cy']}", "if_changed");
    untilCompleted();
    assertEndsAsCleanRun(body, Map.of("payees", new ArrayList<>(List.of("Ada", "Bob", "Cy"))));
  }

  @Test
  void offersOpenParallelWorkAgain() {
    ENGINE.neglected.addAll(List.of("ask", "fetch"));
    Bpmn body =
        Bpmn.parallel(
            "both",
            Bpmn.parallel("waits", Bpmn.node("userTask", "ask"), Bpmn.external("fetch", "person")),
            TRIP);
    failAtSend(body, START);
    ENGINE.neglected.clear();
    operator.correct("{'day': 21}", "now");
    untilCompleted();
    assertEndsAsCleanRun(body, Map.of("day", 21, "person", "Ada"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"day", "person"})
  void countsTheEffectOfWorkersThatNeverAnswered(String reads) {
    ENGINE.neglected.add("fetch");
    Bpmn fetch =
        Bpmn.external("fetch", reads).undoneBy(Bpmn.service("release", "work.undo(execution)"));
    Bpmn body = Bpmn.parallel("both", fetch, TRIP);
    WORK.broken.add("send");
    start(body, START);
    VariableMap fetched =
        ENGINE
            .engine
            .getExternalTaskService()
            .fetchAndLock(1, "slow")
            .topic(reads, 600_000)
            .variables(reads, Backstitch.EFFECT_KEY)
            .execute()
            .get(0)
            .getVariables();
    WORK.act(
        (String) fetched.get(Backstitch.EFFECT_KEY), Work.describe("fetch", reads, fetched::get));
    untilHalted();

    WORK.broken.clear();
    ENGINE.neglected.clear();
    operator.correct("{'day': 21}", "now");
    untilCompleted();
    assertEndsAsCleanRun(body, Map.of("day", 21, "person", "Ada"));
  }

  @Test
  void recoversFromFailuresInTheRecoveredRun() {
    failAtSend(TRIP, START);
    WORK.broken.add("ticket");
    operator.correct("{'day': 21}", "if_changed");
    until(() -> operator.list("incidents").size() == 2);
    untilHalted();
    WORK.broken.clear();
    operator.correct("{'person': 'Bo'}", "if_changed");
    untilCompleted();
    assertEquals(1, WORK.count("reserve"));
    assertEndsAsCleanRun(TRIP, Map.of("day", 21, "person", "Bo"));
  }

  @Test
  void returnsValuesWithTheirTypes() {
    Map<String, Object> values =
        new HashMap<>(
            Map.of(
                "long",
                1L << 60,
                "short",
                (short) 3,
                "double",
                2.0,
                "nan",
                Double.NaN,
                "date",
                new Date(1_800_000_000_123L),
                "text",
                "12",
                "bytes",
                new byte[] {1, 2},
                "object",
                new BigDecimal("10.50"),
                "list",
                new ArrayList<>(List.of(1L)),
                "file",
                Variables.fileValue("a.txt")
                    .file("hello".getBytes(UTF_8))
                    .mimeType("text/plain")
                    .create()));
    values.put("null", null);
    values.put("noLong", Variables.longValue(null));
    values.put("an@sign", true);
    WORK.code.put(
        "make",
        execution -> {
          execution.setVariables(values);
          execution.setVariable("day", "twelve"); // which began as a number
          execution.removeVariable("person");
        });
    List<String> seen = new ArrayList<>();
    WORK.code.put("look", execution -> seen.add(describe(execution.getVariablesTyped())));
    WORK.code.put("send", WORK.code.get("look"));
    failAtSend(
        Bpmn.sequence(Bpmn.code("make"), Bpmn.code("look").async(), Bpmn.code("send").async()),
        START);
    operator.approve("{'remedy': 'retry'}");
    untilCompleted();
    assertEquals(List.of("send"), WORK.calls);
    assertEquals(List.of(seen.get(0), seen.get(0)), seen);
  }

  private static String describe(VariableMap variables) {
    return new TreeSet<>(variables.keySet())
        .stream()
            .map(
                name -> {
                  TypedValue typed = variables.getValueTyped(name);
                  Object value =
                      typed.getValue() instanceof InputStream file
                          ? new Scanner(file, UTF_8).next()
                          : typed.getValue();
                  return name
                      + " "
                      + typed.getType().getName()
                      + " "
                      + (value == null ? null : value.getClass())
                      + " "
                      + Json.of(value)
                      + (typed instanceof FileValue file
                          ? file.getFilename() + file.getMimeType()
                          : "");
                })
            .collect(Collectors.joining("\n"));
  }

  @Test
  void givesCorrectedValuesTheTypeThatTheFieldHad() {
    failAtSend(TRIP, Map.of("day", 12L, "person", new Date(0)));
    operator.correct("{'day': 21, 'person': '2027-03-01T00:00:00Z'}", "now");
    untilCompleted();
    assertEndsAsCleanRun(
        TRIP, Map.of("day", 21L, "person", Date.from(Instant.parse("2027-03-01T00:00:00Z"))));
  }

  @Test
  void givesListenersOutsideTasksTheResultThatKeptWorkWasBuiltOn() {
    WORK.code.put(
        "first", execution -> execution.setVariable("person", UUID.randomUUID().toString()));
    String listener =
        "<extensionElements>"
            + Bpmn.listener("take", "work.call(execution)")
            + "</extensionElements>";
    failAtSend(Bpmn.node("task", "first").then(listener, TRIP), Map.of("day", 12));
    Object person = ENGINE.variables(instance).get("person");
    operator.correct("{'day': 21}", "now");
    untilCompleted();
    assertEquals(person, ENGINE.variables(instance).get("person"));
    assertEquals(0, WORK.count("insure"));
  }

  @Test
  void keepsChangesFromOutside() {
    failAtSend(TRIP, START);
    ENGINE.runtime.setVariable(instance, "remark", "urgent");
    untilSent();
    operator.approve("{'remedy': 'retry'}");
    untilCompleted();
    assertEquals("urgent", ENGINE.variables(instance).get("remark"));
  }

  @Test
  void skipsTheFailedActivityWithTheGivenOutputs() {
    WORK.broken.add("ticket");
    start(
        Bpmn.sequence(
            Bpmn.code("ticket").with("operaton:resultVariable='number'").async(),
            Bpmn.task("send", "number", "")),
        START);
    untilHalted();
    operator.approve("{'remedy': 'skip', 'fields': {'number': 7}}");
    untilCompleted();
    assertEquals(List.of("send[7]"), WORK.standing());
  }

  @Test
  void cancelsWithTheValuesThatEachActivityHad() {
    List<String> undone = new ArrayList<>();
    WORK.code.put(
        "refund",
        execution ->
            undone.add(execution.getVariable("each") + " " + execution.getVariable("receipt")));
    Bpmn pay =
        Bpmn.service("pay", "work.run(execution, 'each', 'receipt')").undoneBy(Bpmn.code("refund"));
    failAtSend(
        Bpmn.sequence(
            Bpmn.subprocess("all", pay).forEach("payees", "each", true), Bpmn.code("send").async()),
        Map.of("payees", new ArrayList<>(List.of("Ada", "Bo"))));
    operator.approve("{'remedy': 'cancel'}");
    until(
        () ->
            ENGINE.runtime.createProcessInstanceQuery().count() == 0
                && operator.status().equals("cancelled"));
    assertEquals(List.of("Bo " + Work.result("pay[Bo]"), "Ada " + Work.result("pay[Ada]")), undone);
  }

  @Test
  void waitsForHandlersThatAreExternalTasks() {
    Bpmn reserve =
        Bpmn.service("reserve", "work.run(execution, 'day', 'seat')")
            .undoneBy(Bpmn.external("release", "day"));
    failAtSend(Bpmn.sequence(reserve, Bpmn.task("send", "", "").async()), START);
    operator.correct("{'day': 21}", "now");
    untilCompleted();
    assertEquals(List.of("release", "reserve", "send"), WORK.calls);
  }

  @Test
  void reportsHandlersThatFailAndRunsThemAgainWhenAsked() {
    failAtSend(TRIP, START);
    WORK.broken.add("undo_insure");
    operator.correct("{'person': 'Bo'}", "now");
    until(() -> operator.execution("insure").at("/compensation/result").asText().equals("failed"));
    assertEquals(
        "undo_insure is out of order",
        operator.execution("insure").at("/compensation/note").asText());
    assertEquals(List.of(), WORK.calls);

    WORK.broken.clear();
    operator.retryCompensation("insure");
    untilCompleted();
    assertEndsAsCleanRun(TRIP, Map.of("day", 12, "person", "Bo"));
  }

  @Test
  void activatesTheInstanceWhenItsIncidentIsDismissed() {
    ENGINE.neglected.add("ask");
    start(Bpmn.sequence(TRIP, Bpmn.node("userTask", "ask")), START);
    untilSent();
    operator.report();
    untilHalted();
    ENGINE.neglected.clear();
    operator.approve("{'remedy': 'retry'}");
    untilCompleted();
    assertEquals(1, WORK.count("reserve"));
  }
}
