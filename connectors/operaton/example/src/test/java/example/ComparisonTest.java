package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.operaton.bpm.engine.RuntimeService;
import org.operaton.bpm.engine.runtime.ProcessInstance;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Recovers the invoice in three ways. The manual's table has these counts. */
class ComparisonTest {
  @TempDir static Path folder;
  private static Process server;
  private static String url;
  private static String token;
  private static ConfigurableApplicationContext application;
  private static RuntimeService runtime;
  private static List<String> done;

  private ProcessInstance instance;

  @BeforeAll
  static void startBoth() throws IOException {
    String binary = System.getenv("BACKSTITCH_TEST_BINARY");
    if (binary == null) {
      binary = folder.resolve("backstitch").toString();
      Process go =
          new ProcessBuilder("go", "build", "-o", binary, "./cmd/backstitch")
              .directory(new File("../../.."))
              .start();
      assertEquals(0, go.onExit().join().exitValue());
    }
    token = launch(binary, "token", "create", "tests", "--role", "admin").inputReader().readLine();
    server = launch(binary, "serve", "--listen", "127.0.0.1:0");
    url = server.inputReader().readLine().replaceFirst(".*http://", "http://");
    application =
        SpringApplication.run(
            InvoiceApplication.class,
            "--backstitch.url=" + url,
            "--backstitch.token=" + token,
            "--backstitch.poll-millis=50",
            "--logging.level.example=WARN");
    runtime = application.getBean(RuntimeService.class);
    done = application.getBean(Delegates.class).done;
  }

  private static Process launch(String... command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().keySet().removeIf(name -> name.startsWith("BACKSTITCH_"));
    return builder.start();
  }

  @AfterAll
  static void stopBoth() {
    try {
      application.close();
    } finally {
      server.destroyForcibly().onExit().join();
    }
  }

  @BeforeEach
  void failAtThePayment() {
    instance = runtime.startProcessInstanceByKey("invoice", InvoiceApplication.INVOICE);
    await(
        () ->
            runtime
                    .createProcessInstanceQuery()
                    .processInstanceId(instance.getId())
                    .suspended()
                    .count()
                == 1);
    done.clear();
  }

  @Test
  @SuppressWarnings("removal") // the engine has no other way to restart at once
  void theEnginesRestartRepeatsSixAndUndoesNone() {
    runtime.setVariable(instance.getId(), "currency", "SEK");
    runtime.deleteProcessInstance(instance.getId(), "It has the wrong currency.");
    runtime
        .restartProcessInstances(instance.getProcessDefinitionId())
        .processInstanceIds(instance.getId())
        .startBeforeActivity("received")
        .execute();
    assertDone("checkVendor", "convert", "reserveBudget", "archive", "screen", "book", "pay");
  }

  @Test
  void theEnginesModificationRepeatsFiveAndUndoesNone() {
    runtime.activateProcessInstanceById(instance.getId());
    runtime
        .createProcessInstanceModification(instance.getId())
        .cancelAllForActivity("pay")
        .startBeforeActivity("convert")
        .setVariable("currency", "SEK")
        .execute();
    assertDone("convert", "reserveBudget", "archive", "screen", "book", "pay");
  }

  @Test
  void backstitchRepeatsThreeAndUndoesTwo() throws Exception {
    String path =
        "/cases/" + call("/cases?key=" + instance.getId(), null).at("/items/0/id").asText();
    call(
        path + "/incidents/1/plans",
        "{\"remedy\": \"correct\", \"fields\": {\"currency\": \"SEK\"}}");
    call(
        path + "/plans/1/approve",
        "{\"accept_irreversible\": true, \"note\": \"Converting again is safe.\"}");
    assertDone("reverseBooking", "releaseBudget", "convert", "reserveBudget", "book", "pay");
  }

  private static void assertDone(String... tasks) {
    await(() -> done.contains("pay"));
    assertEquals(List.of(tasks), done);
  }

  private static void await(Callable<Boolean> condition) {
    Awaitility.await().atMost(Duration.ofMinutes(2)).until(condition);
  }

  private static JsonNode call(String path, String body) throws IOException, InterruptedException {
    var request =
        HttpRequest.newBuilder(URI.create(url + "/api/v1" + path))
            .header("Authorization", "Bearer " + token);
    if (body != null) {
      request
          .header("Content-Type", "application/json")
          .POST(HttpRequest.BodyPublishers.ofString(body));
    }
    var response =
        HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
    assertEquals(2, response.statusCode() / 100, response.body());
    return new ObjectMapper().readTree(response.body());
  }
}
