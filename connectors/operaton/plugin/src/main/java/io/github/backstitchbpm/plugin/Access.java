package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Set;
import java.util.TreeSet;

/** The variables that one piece of work has read and written. */
class Access {
  final Set<String> reads = new TreeSet<>();

  /** A variable that was removed has the value null. */
  final ObjectNode writes = Json.object();

  /** Says that it may have read more than {@link #reads}. Another thread may set it. */
  volatile boolean readsUnknown;

  /** Reads what {@link #note} has returned. A missing node gives one that has touched nothing. */
  static Access restore(JsonNode note) {
    Access access = new Access();
    access.readsUnknown = note.path("readsUnknown").asBoolean();
    note.path("reads").forEach(field -> access.reads.add(field.asText()));
    note.path("writes").properties().forEach(it -> access.writes.set(it.getKey(), it.getValue()));
    return access;
  }

  ObjectNode note() {
    ObjectNode note = Json.object().put("readsUnknown", readsUnknown);
    reads.forEach(note.putArray("reads")::add);
    return note.set("writes", writes);
  }

  void absorb(Access other) {
    reads.addAll(other.reads);
    writes.setAll(other.writes);
    readsUnknown |= other.readsUnknown;
  }

  /** Adds the reads to an event. With none given, Backstitch takes it to have read every field. */
  void reportReads(ObjectNode event, Notes notes) {
    if (readsUnknown) {
      return;
    }
    ArrayNode fields = event.putArray("reads");
    for (String field : reads) {
      fields.add(field);
      // When one token is left, the engine moves its variables to the scope around it.
      String onToken = Scopes.name(field).replace("@", "@@") + Scopes.TOKEN;
      if (notes.has(Notes.WRITER + onToken) && !reads.contains(onToken)) {
        fields.add(onToken);
      }
    }
  }
}
