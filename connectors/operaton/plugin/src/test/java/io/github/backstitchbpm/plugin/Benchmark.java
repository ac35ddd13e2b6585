package io.github.backstitchbpm.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.operaton.bpm.engine.delegate.DelegateExecution;
import org.operaton.bpm.engine.delegate.JavaDelegate;
import org.operaton.bpm.engine.impl.cfg.ProcessEngineConfigurationImpl;

/**
 * Measures what the plugin costs the engine, and whether Backstitch keeps up. It is no part of the
 * tests: see the manual for its command.
 */
class Benchmark {
  private static final int ROUNDS = Integer.getInteger("rounds", 100);
  private static final int WARMING_ROUNDS = 30;
  private static final boolean ASKS_FOR_KEYS = Boolean.getBoolean("keys");

  /** In a round the engines take many short turns, so that both meet the same noise. */
  private static final int TURNS = 10;

  private static final int INSTANCES_IN_TURN = 5;

  /** The tasks do next to nothing, which is the worst case for the plugin. */
  public static final class Add implements JavaDelegate {
    @Override
    public void execute(DelegateExecution execution) {
      if (ASKS_FOR_KEYS) {
        Backstitch.effectKey(execution);
      }
      execution.setVariable(
          execution.getCurrentActivityId(),
          (Integer) execution.getVariable("a") + (Integer) execution.getVariable("b"));
    }
  }

  /** Ten tasks and a decision, in three transactions. */
  private static Bpmn process() {
    Bpmn[] tasks =
        IntStream.range(0, 11)
            .mapToObj(
                i ->
                    Bpmn.node(
                        "serviceTask", "t" + i, "operaton:class='" + Add.class.getName() + "'", ""))
            .toArray(Bpmn[]::new);
    return Bpmn.sequence(
        tasks[0],
        tasks[1],
        tasks[2],
        tasks[3].async(),
        Bpmn.split("exclusive", "choice", "a % 2 == 0", tasks[4], "a % 2 != 0", tasks[5]),
        tasks[6],
        tasks[7].async(),
        tasks[8],
        tasks[9],
        tasks[10]);
  }

  /** The seconds that each part of a round took. */
  private record Round(double plain, double plugged, double sending) {}

  @ParameterizedTest
  @ValueSource(strings = {"H2", "PostgreSQL"})
  void throughput(String database) throws SQLException {
    String postgres = database.equals("H2") ? null : Postgres.newDatabase();
    try (Server server = new Server();
        Engine plain = new Engine(null, configuration -> use(postgres, configuration));
        Engine plugged = new Engine(server, configuration -> share(plain, configuration))) {
      BackstitchPlugin.stopSending(plugged.configuration()); // so that sending is measured apart
      Database tables = new Database(plugged.configuration(), 30_000);
      Collector collector = new Collector(tables);
      Sender sender = new Sender(tables, server.api, 1000, () -> {});
      Runnable sendAll =
          () -> {
            while (collector.collect() | sender.send()) {
              // Each has said that there is more.
            }
          };
      String key = plugged.deploy(process());

      List<Round> rounds = new ArrayList<>();
      while (rounds.size() < WARMING_ROUNDS + ROUNDS) {
        rounds.add(round(() -> run(plain, key), () -> run(plugged, key), sendAll));
        assertEquals(0, plugged.unsent() + plugged.runtime.createProcessInstanceQuery().count());
      }
      sender.close();
      report(database, rounds.subList(WARMING_ROUNDS, rounds.size()));
    }
  }

  private static Round round(Runnable plain, Runnable plugged, Runnable sendAll) {
    double plainSeconds = 0;
    double pluggedSeconds = 0;
    for (int turn = 0; turn < TURNS; turn += 2) { // so that each goes first as often
      plainSeconds += seconds(plain);
      pluggedSeconds += seconds(plugged) + seconds(plugged);
      plainSeconds += seconds(plain);
    }
    return new Round(plainSeconds, pluggedSeconds, seconds(sendAll));
  }

  /** Gives the speeds over all the rounds, pauses included, and the cost with its 95% interval. */
  private static void report(String database, List<Round> rounds) {
    double plain = rounds.stream().mapToDouble(Round::plain).sum();
    double plugged = rounds.stream().mapToDouble(Round::plugged).sum();
    double sending = rounds.stream().mapToDouble(Round::sending).sum();
    double share = plain / plugged;
    double squares =
        rounds.stream().mapToDouble(it -> Math.pow(it.plain() - share * it.plugged(), 2)).sum();
    double instances = rounds.size() * TURNS * INSTANCES_IN_TURN;
    System.out.printf(
        "%s: %.0f instances/s without, %.0f with, cost %.1f%% +/- %.1f, %.0f instances/s sent%n",
        database,
        instances / plain,
        instances / plugged,
        100 * (1 - share),
        100 * 1.96 * Math.sqrt(squares) / plugged,
        instances / sending);
  }

  /**
   * Gives two engines one database and one series of ids. With a database each, its statistics and
   * its vacuum move the result by more than the plugin does. With a series each, the one that sorts
   * last adds to the end of every index, which PostgreSQL does faster.
   */
  private static void share(Engine other, ProcessEngineConfigurationImpl configuration) {
    configuration.setDataSource(other.configuration().getDataSource());
    configuration.setIdGenerator(other.configuration().getIdGenerator());
  }

  private static void use(String postgres, ProcessEngineConfigurationImpl configuration) {
    if (postgres != null) {
      Postgres.use(postgres, configuration);
    }
  }

  private static void run(Engine engine, String definition) {
    for (int i = 0; i < INSTANCES_IN_TURN; i++) {
      engine.runtime.startProcessInstanceByKey(definition, Map.of("a", i, "b", 2));
    }
    engine.executor.drain();
  }

  private static double seconds(Runnable work) {
    long begun = System.nanoTime();
    work.run();
    return (System.nanoTime() - begun) / 1e9;
  }
}
