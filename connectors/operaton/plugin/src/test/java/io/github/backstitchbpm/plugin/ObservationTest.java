package io.github.backstitchbpm.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.operaton.bpm.engine.ExternalTaskService;
import org.operaton.bpm.engine.delegate.DelegateExecution;
import org.operaton.bpm.engine.delegate.JavaDelegate;
import org.operaton.bpm.engine.impl.persistence.entity.ExecutionEntity;

/** A read is never missed, and what cannot be observed is sent as unknown. */
class ObservationTest extends Rig {
  private static final Map<String, Object> START =
      Map.of("a", 1, "b", 2, "unread", 3, "list", new ArrayList<>(List.of("x")));
  private static final String DECISION =
      """
      <definitions xmlns='https://www.omg.org/spec/DMN/20191111/MODEL/'
          xmlns:operaton='http://operaton.org/schema/1.0/dmn'
          id='decisions' name='decisions' namespace='tests'>
        <decision id='rate' name='rate' operaton:historyTimeToLive='1'><decisionTable id='table'>
          <input id='in'><inputExpression id='a'
              typeRef='integer'><text>a</text></inputExpression></input>
          <output id='out' name='rate' typeRef='integer'/>
          <rule id='rule'><inputEntry><text>&lt;
              b</text></inputEntry><outputEntry><text>7</text></outputEntry></rule>
        </decisionTable></decision>
      </definitions>""";

  /** A delegate that casts, as much code does. */
  public static final class Adder implements JavaDelegate {
    @Override
    public void execute(DelegateExecution execution) {
      ExecutionEntity root = ((ExecutionEntity) execution).getProcessInstance();
      execution.setVariable(
          "out", (Integer) execution.getVariable("a") + (Integer) root.getVariableLocal("b"));
    }
  }

  static Stream<Object[]> kinds() {
    String sum = "execution.setVariable('out', a + b)";
    return Stream.of(
        new Object[] {
          "class",
          Bpmn.node("serviceTask", "it", "operaton:class='" + Adder.class.getName() + "'", "")
        },
        new Object[] {
          "delegate expression",
          Bpmn.node("serviceTask", "it", "operaton:delegateExpression='${work.adder}'", "")
        },
        new Object[] {
          "expression", Bpmn.service("it", "a + b").with("operaton:resultVariable='out'")
        },
        new Object[] {
          "script",
          Bpmn.node(
              "scriptTask",
              "it",
              "scriptFormat='groovy' operaton:resultVariable='out'",
              "<script>a + b</script>")
        },
        new Object[] {
          "DMN",
          Bpmn.node(
              "businessRuleTask",
              "it",
              "operaton:decisionRef='rate' operaton:resultVariable='out'"
                  + " operaton:mapDecisionResult='singleEntry'",
              "")
        },
        new Object[] {
          "mappings",
          Bpmn.node("task", "it")
              .extended(Bpmn.mappings(Bpmn.input("own", "a") + Bpmn.output("out", "own + b")))
        },
        new Object[] {
          "start listener", Bpmn.node("task", "it").extended(Bpmn.listener("start", sum))
        },
        new Object[] {"end listener", Bpmn.node("task", "it").extended(Bpmn.listener("end", sum))},
        new Object[] {
          "form and task listener",
          Bpmn.node("userTask", "it")
              .extended(
                  "<operaton:formData><operaton:formField id='a' type='string'/>"
                      + "</operaton:formData>"
                      + "<operaton:taskListener event='complete'"
                      + " expression=\"${task.setVariable('out', b)}\"/>")
        },
        new Object[] {
          "call",
          Bpmn.node("callActivity", "it", "calledElement='called'", "")
              .extended(
                  "<operaton:in source='a' target='x'/>"
                      + "<operaton:in sourceExpression='${b}' target='y'/>"
                      + "<operaton:out source='z' target='out'/>")
        });
  }

  @BeforeAll
  static void deployWhatTheyUse() {
    ENGINE.deploy("rate.dmn", DECISION);
    ENGINE.deploy("called.bpmn", Bpmn.task("inner", "x y", "z").async().file("called"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("kinds")
  void seesReadsAndWrites(String kind, Bpmn activity) {
    JsonNode execution = run(activity);
    assertEquals(Set.of("a", "b"), names(execution.get("inputs")));
    assertEquals(
        ENGINE.variables(instance).get("out").toString(), execution.at("/outputs/out").asText());
    assertFalse(execution.get("outputs").has("own"));
  }

  @Test
  void takesWhatTheWorkerFetchedAsItsReads() {
    JsonNode execution = run(Bpmn.external("it", "a b"));
    assertEquals(Set.of("a", "b"), names(execution.get("inputs")));
    assertEquals(Set.of("it_out"), names(execution.get("outputs")));
    assertEquals(Set.of(execution.get("effect_key").asText()), WORK.effects.keySet());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void doesNotKnowWhatWorkersReadWhoFetchAllOrOnlyLock(boolean fetches) {
    start(Bpmn.external("it", "all"), START);
    ExternalTaskService service = ENGINE.engine.getExternalTaskService();
    String task = service.createExternalTaskQuery().singleResult().getId();
    if (fetches) {
      service.fetchAndLock(1, "worker").topic("all", 60_000).execute();
    } else {
      service.lock(task, "worker", 60_000);
    }
    service.complete(task, "worker");
    untilCompleted();
    assertEquals(START.keySet(), names(operator.execution("it").get("inputs")));
  }

  @Test
  void doesNotKnowWhatPeopleReadWithNoForm() {
    JsonNode execution = run(Bpmn.node("userTask", "it"));
    assertEquals(START.keySet(), names(execution.get("inputs")));
    assertEquals(Set.of("it_out"), names(execution.get("outputs")));
  }

  static Stream<Consumer<DelegateExecution>> blindReads() {
    return Stream.of(
        DelegateExecution::getVariables,
        DelegateExecution::getVariableNames,
        execution ->
            execution
                .getProcessEngineServices()
                .getRuntimeService()
                .createVariableInstanceQuery()
                .variableName("a")
                .list(),
        execution ->
            CompletableFuture.supplyAsync(
                    () -> execution.getVariable("a"), work -> new Thread(work).start())
                .join());
  }

  @ParameterizedTest
  @MethodSource("blindReads")
  void sendsWhatItCannotObserveAsUnknown(Consumer<DelegateExecution> code) {
    WORK.code.put("it", code);
    assertEquals(START.keySet(), names(run(Bpmn.code("it")).get("inputs")));
  }

  @Test
  void seesReadsThroughTheEnginesServices() {
    WORK.code.put(
        "it",
        execution ->
            execution
                .getProcessEngineServices()
                .getRuntimeService()
                .getVariable(execution.getId(), "b"));
    assertEquals(Set.of("b"), names(run(Bpmn.code("it")).get("inputs")));
  }

  @Test
  void doesNotTakeWritesForReads() {
    WORK.code.put(
        "it",
        execution -> {
          execution.setVariable("a", 5);
          execution.removeVariable("b");
        });
    assertEquals(Set.of(), names(run(Bpmn.code("it")).get("inputs")));
    assertEquals(Set.of("a", "unread", "list"), names(operator.theCase().get("fields")));
  }

  @Test
  void takesTheAbsenceOfVariablesAsRead() {
    WORK.code.put(
        "maybe",
        execution -> {
          if (execution.getVariable("a").equals(2)) {
            execution.setVariable("discount", 10);
          }
        });
    WORK.code.put(
        "it", execution -> execution.setVariable("out", execution.hasVariable("discount")));
    Bpmn body = Bpmn.sequence(Bpmn.code("maybe"), Bpmn.code("it"));
    run(body);
    operator.report();
    operator.correct("{'a': 2}", "now");
    until(() -> operator.status().equals("halted"));
    assertEquals("backstitch.inputs_changed", operator.incident().get("code").asText());
    assertEquals("it", operator.incident().get("activity").asText());
  }

  @Test
  @SuppressWarnings("unchecked")
  void givesChangesInPlaceToTheActivityThatMadeThem() {
    WORK.code.put("before", execution -> execution.getVariable("list"));
    WORK.code.put("it", execution -> ((List<String>) execution.getVariable("list")).add("y"));
    WORK.code.put("after", execution -> execution.getVariable("list"));
    JsonNode execution =
        run(Bpmn.sequence(Bpmn.code("before").async(), Bpmn.code("it"), Bpmn.code("after")));
    assertEquals("{\"list\":[\"x\",\"y\"]}", execution.get("outputs").toString());
    assertEquals(Set.of(), names(operator.execution("before").get("outputs")));
    assertEquals(Set.of(), names(operator.execution("after").get("outputs")));
    assertEquals(List.of("x", "y"), ENGINE.variables(instance).get("list"));
  }

  @Test
  void tellsLocalVariablesFromTheInstances() {
    Bpmn inside = Bpmn.sequence(Bpmn.task("writer", "b", "a"), Bpmn.task("it", "a", ""));
    JsonNode execution =
        run(Bpmn.subprocess("scope", inside).extended(Bpmn.mappings(Bpmn.input("a", "0"))));
    assertEquals(Set.of("a@1"), names(operator.execution("writer").get("outputs")));
    assertEquals(Set.of("a@1"), names(execution.get("inputs")));
    assertEquals(1, operator.theCase().at("/fields/a").asInt());
  }

  @Test
  void namesEachInstanceWithItsElement() {
    start(
        Bpmn.task("it", "each", "").forEach("list", "each", false),
        Map.of("list", new ArrayList<>(List.of("x", "y"))));
    untilCompleted();
    assertEquals(
        Set.of("0x", "1y"),
        operator.executions("it").stream()
            .map(it -> it.get("item").asText() + it.at("/arguments/each").asText())
            .collect(Collectors.toSet()));
  }

  /**
   * The file does not show what the bean reads, so without the plugin's word any change would undo
   * the branch.
   */
  @ParameterizedTest
  @CsvSource({"unread, 0", "a, 1"})
  void seesWhatConditionsRead(String corrected, int undone) {
    String test = "work.isSmall(execution, 'a')";
    run(
        Bpmn.split(
            "exclusive",
            "choice",
            test,
            Bpmn.task("it", "b", ""),
            "!" + test,
            Bpmn.task("other", "b", "")));
    operator.report();
    assertEquals(
        undone,
        operator
            .propose("{'remedy': 'correct', 'fields': {'" + corrected + "': 50}}")
            .get("undo")
            .size());
  }

  @Test
  void reportsChangesFromOutsideAndDeletion() {
    ENGINE.neglected.add("it");
    start(Bpmn.node("userTask", "it"), START);
    ENGINE.runtime.setVariable(instance, "a", 9);
    ENGINE.runtime.deleteProcessInstance(instance, "No longer wanted.");
    until(() -> operator.status().equals("cancelled"));
    assertEquals(9, operator.theCase().at("/fields/a").asInt());
  }

  private JsonNode run(Bpmn body) {
    start(body, START);
    untilCompleted();
    return operator.execution("it");
  }
}
