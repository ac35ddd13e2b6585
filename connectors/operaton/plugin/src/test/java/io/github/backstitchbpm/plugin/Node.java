package io.github.backstitchbpm.plugin;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.operaton.bpm.engine.delegate.DelegateExecution;
import org.operaton.bpm.engine.impl.jobexecutor.DefaultJobExecutor;

/**
 * An engine on PostgreSQL that runs its own jobs, and writes its effects to a file that outlives
 * it.
 */
public final class Node {
  private final Path ledger;

  /** The activity after whose effect the JVM dies, as by {@code kill -9}. */
  private final String diesAt;

  Node(Path ledger, String diesAt) {
    this.ledger = ledger;
    this.diesAt = diesAt;
  }

  /**
   * Takes a JDBC URL, Backstitch's URL, its token, the ledger and the activity to die at. It ends
   * with its input.
   */
  public static void main(String[] arguments) throws IOException {
    new Node(Path.of(arguments[3]), arguments[4])
        .start(arguments[0], Engine.plugin(arguments[1], arguments[2]), true);
    System.in.read();
    Runtime.getRuntime().halt(0);
  }

  /** Starts it in a JVM of its own, with a heap such as {@code 96m}. */
  Process launch(String database, Server server, String heap) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+ExitOnOutOfMemoryError",
            "-Xmx" + heap,
            "-cp",
            System.getProperty("java.class.path"),
            Node.class.getName(),
            database,
            server.url,
            server.token,
            ledger.toString(),
            diesAt)
        .redirectErrorStream(true)
        .redirectOutput(Path.of("target", "node-" + diesAt + ".log").toFile())
        .start();
  }

  Engine start(String database, BackstitchPlugin plugin, boolean runsJobs) {
    return new Engine(
        null,
        configuration -> {
          Postgres.use(database, configuration);
          configuration.getProcessEnginePlugins().add(plugin);
          configuration.getBeans().put("work", this);
          DefaultJobExecutor jobs = new DefaultJobExecutor();
          if (!diesAt.isEmpty()) {
            jobs.setLockTimeInMillis(5000); // so that the next node soon takes its jobs
          }
          jobs.setWaitTimeInMillis(50);
          jobs.setMaxWait(200);
          configuration.setJobExecutor(jobs).setJobExecutorActivate(runsJobs);
        });
  }

  /** Is {@link Work#run}. Sending fails if the day is 12. */
  public void run(DelegateExecution execution, String reads, String write) throws IOException {
    String effect = Work.describe(execution.getCurrentActivityId(), reads, execution::getVariable);
    if (effect.equals("send[12]")) {
      throw new IllegalStateException("Nothing goes on the 12th.");
    }
    record(execution, effect);
    if (!write.isEmpty()) {
      execution.setVariable(write, Work.result(effect));
    }
  }

  /** Is a compensation handler. */
  public void undo(DelegateExecution execution) throws IOException {
    record(execution, "undo");
  }

  private void record(DelegateExecution execution, String what) throws IOException {
    Files.writeString(
        ledger,
        Backstitch.effectKey(execution) + " " + what + "\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
    if (execution.getCurrentActivityId().equals(diesAt)) {
      Runtime.getRuntime().halt(137);
    }
  }
}
