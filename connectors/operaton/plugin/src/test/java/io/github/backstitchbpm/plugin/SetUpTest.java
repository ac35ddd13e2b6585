package io.github.backstitchbpm.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.operaton.bpm.engine.ProcessEngineException;

/** Installing the plugin. */
class SetUpTest extends Rig {
  private static final Bpmn ASK =
      Bpmn.sequence(Bpmn.node("userTask", "ask"), Bpmn.task("pay", "", ""));

  @Test
  void saysWhatIsMissing() {
    var refusal =
        assertThrows(
            ProcessEngineException.class,
            () ->
                new Engine(
                    null,
                    configuration ->
                        configuration.getProcessEnginePlugins().add(new BackstitchPlugin())));
    assertTrue(refusal.getMessage().contains("needs a url"));
  }

  @Test
  void leavesProcessesWithNoActivityAlone() {
    ENGINE.neglected.add("hear");
    start(Bpmn.message("hear"), Map.of());
    untilSent();
    assertTrue(operator.theCase().isMissingNode());
  }

  @Test
  void leavesEarlierInstancesAloneAndImportsEachVersion() {
    String database = "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";
    String earlier;
    try (Engine before = new Engine(null, configuration -> configuration.setJdbcUrl(database))) {
      before.deploy("order.bpmn", ASK.file("order"));
      earlier = before.runtime.startProcessInstanceByKey("order").getId();
    }
    try (Engine after = new Engine(SERVER, configuration -> configuration.setJdbcUrl(database))) {
      final Operator first =
          new Operator(SERVER, after.runtime.startProcessInstanceByKey("order").getId());
      after.deploy("order.bpmn", Bpmn.sequence(ASK, Bpmn.task("thank", "", "")).file("order"));
      Operator second =
          new Operator(SERVER, after.runtime.startProcessInstanceByKey("order").getId());
      after.drain();
      Engine.await(() -> "sending", () -> after.unsent() == 0);

      assertEquals(
          List.of(1, 2),
          Stream.of(first, second)
              .map(it -> it.theCase().get("definition_version").asInt())
              .toList());
      assertEquals("COMPLETED", after.history(earlier).getState());
      assertTrue(new Operator(SERVER, earlier).theCase().isMissingNode());
    }
  }
}
