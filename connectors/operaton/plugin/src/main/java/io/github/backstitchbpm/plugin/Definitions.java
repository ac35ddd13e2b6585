package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import org.operaton.bpm.engine.ProcessEngineException;

/** Imports the engine's BPMN files into Backstitch. */
final class Definitions {
  /**
   * An admin may give a file an overlay, which adds a version. New cases have it after this long at
   * most.
   */
  private static final long FRESH_MILLIS = 5000;

  private record Imported(int version, long at) {}

  private final Database database;
  private final Client client;
  private final Map<String, Imported> imported = new HashMap<>();

  Definitions(Database database, Client client) {
    this.database = database;
    this.client = client;
  }

  /** Returns Backstitch's version of one of the engine's process definitions. */
  int versionOf(String definitionId, String key) {
    long now = System.currentTimeMillis();
    imported.values().removeIf(it -> now - it.at() > FRESH_MILLIS);
    return imported.computeIfAbsent(definitionId, id -> new Imported(send(id, key), now)).version();
  }

  private int send(String definitionId, String key) {
    byte[] file;
    try (InputStream model = database.engine.getRepositoryService().getProcessModel(definitionId)) {
      file = model.readAllBytes();
    } catch (IOException | ProcessEngineException e) {
      throw new Client.Refused(
          "The engine cannot give the BPMN file of " + definitionId + ": " + e.getMessage());
    }
    for (JsonNode definition :
        client.post("/definitions/import", "application/xml", file).get("items")) {
      if (definition.path("key").asText().equals(key)) {
        return definition.get("version").asInt();
      }
    }
    throw new Client.Refused(
        "Backstitch found no process " + key + " with an activity in its BPMN file.");
  }
}
