package io.github.backstitchbpm.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.ibatis.executor.statement.StatementHandler;
import org.apache.ibatis.plugin.Interceptor;
import org.apache.ibatis.plugin.Intercepts;
import org.apache.ibatis.plugin.Invocation;
import org.apache.ibatis.plugin.Signature;
import org.junit.jupiter.api.Test;

/** Each statement is a round trip, and those are most of what the plugin costs the engine. */
class StatementsTest {
  private static final Bpmn THREE_TRANSACTIONS =
      Bpmn.sequence(
          Bpmn.task("check", "a", ""),
          Bpmn.task("pay", "a", "").async(),
          Bpmn.task("send", "a", "").async());

  /** Takes the statements of the thread that made it, as their verb and first table. */
  @Intercepts(
      @Signature(type = StatementHandler.class, method = "parameterize", args = Statement.class))
  private static final class Log implements Interceptor {
    private final Thread thread = Thread.currentThread();
    private final List<String> statements = new ArrayList<>();

    @Override
    public Object intercept(Invocation call) throws ReflectiveOperationException {
      if (Thread.currentThread().equals(thread)) {
        String sql = ((StatementHandler) call.getTarget()).getBoundSql().getSql();
        statements.add(sql.replaceFirst("(?s)\\s*(\\w+).*?\\b((ACT|BACKSTITCH)_\\w+).*", "$1 $2"));
      }
      return call.proceed();
    }
  }

  @Test
  void addsOneQueryAndOneInsertToEachTransaction() {
    try (Server server = new Server();
        Engine plain = new Engine(null);
        Engine plugged = new Engine(server)) {
      List<String> added = statementsOfAnInstance(plugged);
      statementsOfAnInstance(plain).forEach(added::remove);
      assertEquals(
          List.of(
              "INSERT BACKSTITCH_JOURNAL",
              "SELECT BACKSTITCH_CASE",
              "INSERT BACKSTITCH_JOURNAL",
              "SELECT BACKSTITCH_CASE",
              "INSERT BACKSTITCH_JOURNAL"),
          added);
    }
  }

  private static List<String> statementsOfAnInstance(Engine engine) {
    String key = engine.deploy(THREE_TRANSACTIONS);
    Log log = new Log();
    engine.configuration().getSqlSessionFactory().getConfiguration().addInterceptor(log);
    engine.runtime.startProcessInstanceByKey(key, Map.of("a", 1));
    engine.executor.drain();
    return new ArrayList<>(log.statements);
  }
}
