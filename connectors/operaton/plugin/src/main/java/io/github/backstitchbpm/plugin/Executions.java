package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What a plan has left of a case's executions. They go by their effect keys. */
final class Executions {
  private final Map<String, String> states = new HashMap<>();
  private final Set<String> keptActivities = new HashSet<>();
  private final ObjectNode endsOfRedone = Json.object();

  /** Takes one as the API shows it. They must come oldest first. */
  void add(JsonNode execution) {
    String state = execution.get("state").asText();
    String activity = execution.get("activity").asText();
    states.put(execution.get("effect_key").asText(), state);
    String work = activity + "/" + execution.path("item").asText();
    if (state.equals("committed")) {
      keptActivities.add(activity);
    } else if (execution.hasNonNull("ended_at") && !endsOfRedone.has(work)) {
      OffsetDateTime ended = OffsetDateTime.parse(execution.get("ended_at").asText());
      endsOfRedone.put(work, ended.toInstant().toEpochMilli());
    }
  }

  boolean isKept(String effectKey) {
    return "committed".equals(states.get(effectKey));
  }

  boolean isSetAside(String effectKey) {
    return "set_aside".equals(states.get(effectKey));
  }

  /** Reports whether one was stopped or has failed, and is to be tried again. */
  boolean isUnfinished(String effectKey) {
    return "aborted".equals(states.get(effectKey)) || "started".equals(states.get(effectKey));
  }

  boolean hasKept(String activity) {
    return keptActivities.contains(activity);
  }

  /** Returns when each activity and item that may run again first ended. */
  ObjectNode endsOfRedone() {
    return endsOfRedone;
  }
}
