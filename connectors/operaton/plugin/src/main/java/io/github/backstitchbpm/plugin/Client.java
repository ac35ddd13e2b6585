package io.github.backstitchbpm.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.function.Consumer;

/** Backstitch's HTTP API. */
final class Client {
  /** The server has answered, but not with success. */
  static final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Refused(String message) {
      super(message);
    }
  }

  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofSeconds(10))
          .build();
  private final String base;
  private final String token;

  Client(String url, String token) {
    this.base = url.replaceAll("/+$", "") + "/api/v1";
    this.token = token.strip();
  }

  static String escape(String text) {
    return URLEncoder.encode(text, UTF_8);
  }

  JsonNode get(String path) {
    return send(request(path).GET());
  }

  /** Gives each item of a list, page by page. The path must have a query. */
  void list(String path, Consumer<JsonNode> each) {
    String after = "";
    while (after != null) {
      JsonNode page = get(path + "&limit=1000" + after);
      page.get("items").forEach(each);
      after = page.hasNonNull("next") ? "&after=" + escape(page.get("next").asText()) : null;
    }
  }

  JsonNode post(String path, String contentType, byte[] body) {
    return send(
        request(path)
            .header("Content-Type", contentType)
            .POST(HttpRequest.BodyPublishers.ofByteArray(body)));
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(base + path))
        .timeout(Duration.ofSeconds(60))
        .header("Authorization", "Bearer " + token);
  }

  private JsonNode send(HttpRequest.Builder builder) {
    HttpRequest request = builder.build();
    try {
      HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString(UTF_8));
      if (response.statusCode() / 100 != 2) {
        throw new Refused(
            request.method()
                + " "
                + request.uri()
                + " got "
                + response.statusCode()
                + ": "
                + Json.cut(response.body(), 1000));
      }
      return Json.parse(response.body());
    } catch (IOException e) {
      throw new UncheckedIOException("Backstitch cannot be reached at " + base + ": " + e, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("The thread was interrupted.", e);
    }
  }
}
