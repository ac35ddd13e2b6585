package io.github.backstitchbpm.plugin;

import static org.junit.jupiter.api.Assertions.assertFalse;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;

/** Someone who looks at one case in Backstitch, and recovers it. */
final class Operator {
  private final Server server;
  private final String key;
  private String path;

  Operator(Server server, String key) {
    this.server = server;
    this.key = key;
  }

  /** Returns a missing node until the case's first event has come. */
  JsonNode theCase() {
    if (path == null) {
      JsonNode found = server.api.get("/cases?key=" + Client.escape(key)).at("/items/0");
      if (found.isMissingNode()) {
        return found;
      }
      path = "/cases/" + found.get("id").asText();
    }
    return server.api.get(path);
  }

  String status() {
    return theCase().path("status").asText();
  }

  List<JsonNode> list(String part) {
    List<JsonNode> items = new ArrayList<>();
    if (!theCase().isMissingNode()) {
      server.api.list(path + "/" + part + "?", items::add);
    }
    return items;
  }

  List<JsonNode> executions(String activity) {
    return list("executions").stream()
        .filter(it -> it.get("activity").asText().equals(activity))
        .toList();
  }

  JsonNode execution(String activity) {
    List<JsonNode> all = executions(activity);
    assertFalse(all.isEmpty(), () -> activity + " has no execution. " + this);
    return all.get(all.size() - 1);
  }

  JsonNode incident() {
    JsonNode open = theCase().get("open_incidents");
    return server.api.get(path + "/incidents/" + open.get(open.size() - 1));
  }

  void report() {
    theCase();
    server.post(path + "/incidents", "{'reason': 'Something is wrong.'}");
  }

  JsonNode propose(String plan) {
    return server.post(path + "/incidents/" + incident().get("id") + "/plans", plan);
  }

  JsonNode approve(String plan) {
    return server.post(
        path + "/plans/" + propose(plan).get("id") + "/approve",
        "{'accept_irreversible': true, 'note': 'Go on.'}");
  }

  void correct(String fields, String undo) {
    approve("{'remedy': 'correct', 'fields': " + fields + ", 'undo': '" + undo + "'}");
  }

  void erase() {
    theCase();
    server.post(path + "/erase", "{}");
  }

  void retryCompensation(String activity) {
    server.post(
        path + "/executions/" + execution(activity).get("id") + "/compensation",
        "{'result': 'retry'}");
  }

  @Override
  public String toString() {
    JsonNode shown = theCase();
    return shown.path("status")
        + " "
        + shown.path("deviations")
        + " to undo "
        + shown.path("pending_compensations")
        + " incidents "
        + list("incidents").stream().map(it -> it.get("status") + " " + it.get("reason")).toList()
        + " executions "
        + list("executions").stream()
            .map(
                it ->
                    it.get("activity").asText()
                        + it.path("item").asText()
                        + ":"
                        + it.get("state").asText()
                        + it.at("/compensation/note").asText())
            .toList();
  }
}
