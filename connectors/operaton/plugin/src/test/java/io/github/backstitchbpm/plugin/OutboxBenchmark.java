package io.github.backstitchbpm.plugin;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Drains an outbox that is larger than the node's heap. It runs only if it is named. */
class OutboxBenchmark {
  private static final int CASES = 480;

  /** As Base64, these come to 128 MB. */
  private static final Map<String, Object> START = Map.of("scan", new byte[200_000]);

  @Test
  void drainsInBoundedMemory(@TempDir Path folder) throws Exception {
    String database = Postgres.newDatabase();
    Node node = new Node(folder.resolve("ledger"), "outbox");
    Server server = new Server();
    server.close();
    try (Engine starter = node.start(database, Engine.plugin(server.url, server.token), false)) {
      String definition = starter.deploy(Bpmn.node("task", "file"));
      for (int i = 0; i < CASES; i++) {
        starter.runtime.startProcessInstanceByKey(definition, START);
      }
    }
    server.start();
    Process small = node.launch(database, server, "96m");
    try (server) {
      Engine.await(
          () -> "the outbox drains",
          () -> {
            assertTrue(small.isAlive(), "The node has run out of memory.");
            Thread.sleep(500);
            return server.api.get("/cases?status=completed&limit=500").get("items").size() == CASES;
          });
    } finally {
      small.destroyForcibly();
    }
  }
}
