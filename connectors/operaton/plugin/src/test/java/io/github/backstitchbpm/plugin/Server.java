package io.github.backstitchbpm.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A real Backstitch with an empty store, on a port of its own choosing. */
final class Server implements AutoCloseable {
  private static Path binary;

  private final Path folder;
  final String token;
  String url;
  Client api;
  private Process process;

  Server() {
    try {
      folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "server");
      Process creating = command("token", "create", "tests", "--role", "admin").start();
      token = new String(creating.getInputStream().readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    start();
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  /** Starts it, after a kill on the port that it had. */
  void start() {
    try {
      process =
          command("serve", "--listen", url == null ? "127.0.0.1:0" : URI.create(url).getAuthority())
              .start();
      String line = process.inputReader().readLine();
      assertNotNull(line, "The server did not start. See " + folder.resolve("log"));
      url = line.substring(line.indexOf("http://")).strip();
      api = new Client(url, token);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ProcessBuilder command(String... arguments) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(binary().toString()).directory(folder.toFile());
    builder.command().addAll(List.of(arguments));
    builder.environment().keySet().removeIf(name -> name.startsWith("BACKSTITCH_"));
    return builder.redirectError(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()));
  }

  private static synchronized Path binary() throws IOException {
    String given = System.getenv("BACKSTITCH_TEST_BINARY");
    if (binary == null && given != null) {
      binary = Path.of(given);
    } else if (binary == null) {
      Path built = Path.of("target", "backstitch").toAbsolutePath();
      Process go =
          new ProcessBuilder("go", "build", "-o", built.toString(), "./cmd/backstitch")
              .directory(new File("../../.."))
              .redirectErrorStream(true)
              .start();
      String output = new String(go.getInputStream().readAllBytes(), UTF_8);
      assertEquals(0, go.onExit().join().exitValue(), output);
      binary = built;
    }
    return binary;
  }

  /** Posts JSON that is written with single quotes. */
  JsonNode post(String path, String json) {
    return api.post(path, "application/json", json.replace('\'', '"').getBytes(UTF_8));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
