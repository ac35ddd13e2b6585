package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.operaton.bpm.engine.ProcessEngineException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads from Backstitch which cases have an incident or a plan. So the engine needs no inbound
 * port.
 */
final class Watcher {
  private static final Logger LOG = LoggerFactory.getLogger(Watcher.class);

  /** An incident may be stored a little after the time that it bears. */
  private static final Duration OVERLAP = Duration.ofMinutes(1);

  private final Database database;
  private final Client client;
  private final Recovery recovery;

  /** The incidents of the last poll. */
  private Set<String> seen = Set.of();

  /** The halted cases whose instances have been suspended. */
  private final Set<String> halted = new HashSet<>();

  private final Map<String, String> troubles = new HashMap<>();

  Watcher(Database database, Client client) {
    this.database = database;
    this.client = client;
    recovery = new Recovery(database, client);
  }

  /** Returns whether it has left events to send. */
  boolean poll() {
    watchNewIncidents();
    Map<String, JsonNode> busy = new HashMap<>();
    for (String status : List.of("halted", "compensating", "resuming")) {
      client.list(
          "/cases?status=" + status,
          found ->
              busy.put(found.path("key").asText(), ((ObjectNode) found).retain("id", "status")));
    }
    List<String> watched = database.read(store -> store.read().watched());
    Set<String> keys = new LinkedHashSet<>(watched);
    busy.forEach(
        (key, found) -> {
          if (!found.get("status").asText().equals("halted")) {
            keys.add(key);
          }
        });
    halted.retainAll(keys);
    troubles.keySet().retainAll(keys);
    boolean hasActed = false;
    for (String key : keys) {
      try {
        hasActed |= follow(key, busy.get(key));
        troubles.remove(key);
      } catch (ProcessEngineException | Client.Refused e) { // one case must not hold up the others
        if (!e.toString().equals(troubles.put(key, e.toString()))) {
          LOG.warn("The case {} could not be followed, and will be tried again.", key, e);
        }
      }
    }
    return hasActed;
  }

  private boolean follow(String key, JsonNode listed) {
    if (listed != null && listed.get("status").asText().equals("halted")) {
      boolean hasActed = !halted.contains(key) && recovery.suspend(key);
      halted.add(key);
      return hasActed;
    }
    halted.remove(key);
    if (database.read(store -> store.read().findCase(key)) == null) {
      return false; // another engine's
    }
    JsonNode found =
        listed != null ? listed : client.get("/cases?key=" + Client.escape(key)).at("/items/0");
    return !found.isMissingNode()
        && recovery.follow(key, client.get("/cases/" + found.get("id").asText()));
  }

  /**
   * A case may be halted and cancelled between two polls, so the incidents are read, and not just
   * the statuses.
   */
  private void watchNewIncidents() {
    String since = database.read(store -> store.read().incidentsSince());
    Instant newest = since == null ? Instant.EPOCH.plus(OVERLAP) : Instant.parse(since);
    Set<String> incidents = new HashSet<>();
    Set<String> keys = new HashSet<>();
    List<Instant> times = new ArrayList<>(List.of(newest));
    client.list(
        "/incidents?since=" + newest.minus(OVERLAP),
        incident -> {
          String name = incident.get("case").asText() + "/" + incident.get("id");
          incidents.add(name);
          if (!seen.contains(name)) {
            keys.add(incident.path("case_key").asText());
            times.add(OffsetDateTime.parse(incident.get("opened_at").asText()).toInstant());
          }
        });
    if (!keys.isEmpty()) {
      database.run(
          store ->
              store.write(
                  tables -> {
                    keys.forEach(key -> tables.watch(key, 1));
                    tables.setIncidentsSince(Collections.max(times).toString());
                  }));
    }
    seen = incidents;
  }
}
