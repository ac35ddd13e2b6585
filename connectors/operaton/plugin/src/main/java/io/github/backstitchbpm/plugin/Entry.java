package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/**
 * What one transaction adds to the journal.
 *
 * @param notes the changes to the case's {@link Notes}
 * @param attempt null if the transaction committed. Otherwise its job, its run, its failure and the
 *     notes that it lost.
 */
record Entry(
    String caseKey, String instance, ObjectNode notes, ArrayNode events, ObjectNode attempt) {
  /** Returns an entry for something that happened outside the instance's transactions. */
  static Entry of(String caseKey, String instance, ObjectNode notes, ObjectNode... events) {
    return new Entry(caseKey, instance, notes, Json.array().addAll(List.of(events)), null);
  }
}
