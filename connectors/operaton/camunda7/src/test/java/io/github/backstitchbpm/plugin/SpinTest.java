package io.github.backstitchbpm.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.camunda.spin.json.SpinJsonNode;
import org.camunda.spin.plugin.impl.SpinProcessEnginePlugin;
import org.camunda.spin.plugin.variable.SpinValues;
import org.junit.jupiter.api.Test;

/** Values of a type that another plugin adds to the engine. */
class SpinTest {
  @Test
  void returnsJsonWithItsType() {
    try (Engine engine =
        new Engine(
            Rig.SERVER,
            configuration ->
                configuration.getProcessEnginePlugins().add(new SpinProcessEnginePlugin()))) {
      List<String> seen = new ArrayList<>();
      engine.work.code.put(
          "mark",
          execution ->
              execution.setVariable(
                  "order", ((SpinJsonNode) execution.getVariable("order")).prop("paid", true)));
      engine.work.code.put("look", execution -> execution.getVariable("order"));
      engine.work.code.put(
          "send",
          execution -> seen.add(((SpinJsonNode) execution.getVariable("order")).toString()));
      engine.work.broken.add("send");
      Bpmn body = Bpmn.sequence(Bpmn.code("look"), Bpmn.code("mark"), Bpmn.code("send").async());
      Operator operator =
          new Operator(
              Rig.SERVER,
              engine.start(body, Map.of("order", SpinValues.jsonValue("{\"id\": 7}").create())));
      engine.drain();
      Engine.await(() -> operator, () -> operator.status().equals("halted"));

      engine.work.broken.clear();
      operator.approve("{'remedy': 'retry'}");
      Engine.await(
          () -> operator,
          () -> {
            engine.drain();
            return operator.status().equals("completed");
          });
      assertEquals(List.of("{\"id\":7,\"paid\":true}"), seen);
      assertEquals(1, engine.work.count("mark"));
    }
  }
}
