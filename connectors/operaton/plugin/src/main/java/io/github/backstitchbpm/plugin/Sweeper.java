package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/**
 * Deletes the rows that hold values of a case which has been erased in Backstitch.
 *
 * <p>No list has the erased cases, so it goes round all such rows and asks about one at a time.
 */
final class Sweeper {
  /** A condition on a row of the cases. */
  static final String HAS_VALUES =
      "NOTES LIKE '%\""
          + Notes.LEFT
          + "%' OR NOTES LIKE '%\""
          + Notes.CUE
          + "%' OR NOTES LIKE '%\""
          + Notes.RESULT
          + "%' OR NOTES LIKE '%\""
          + Notes.RACE
          + "%' OR NOTES LIKE '%\""
          + Notes.STEP
          + "%' OR NOTES LIKE '%\""
          + Notes.ANSWER
          + "%' OR ATTEMPTS LIKE '%\"execution\"%'";

  private static final int MAX_ROWS = 200;
  private static final int TURNS_BETWEEN_ROUNDS = 200;

  private final Database database;
  private final Client client;
  private int turnsToRest;

  Sweeper(Database database, Client client) {
    this.database = database;
    this.client = client;
  }

  void takeTurn() {
    if (turnsToRest > 0) {
      turnsToRest--;
      return;
    }
    List<Tables.SweptRow> rows = database.read(store -> store.read().unswept(MAX_ROWS));
    if (rows.isEmpty()) {
      turnsToRest = TURNS_BETWEEN_ROUNDS;
      database.run(store -> store.write(tables -> tables.setSwept("")));
      return;
    }
    Tables.SweptRow row =
        rows.stream()
            .filter(Tables.SweptRow::hasValues)
            .findFirst()
            .orElse(rows.get(rows.size() - 1));
    // It moves on first, so that a case which cannot be read does not hold up the others.
    database.run(store -> store.write(tables -> tables.setSwept(row.caseKey())));
    if (row.hasValues() && isErased(row.caseKey())) {
      database.run(store -> remove(store, row.caseKey()));
    }
  }

  private boolean isErased(String key) {
    JsonNode listed = client.get("/cases?key=" + Client.escape(key)).at("/items/0");
    return List.of("completed", "cancelled").contains(listed.path("status").asText())
        && client.get("/cases/" + listed.get("id").asText()).has("erased_at");
  }

  private static void remove(Store store, String key) {
    if (store.read().findCase(key) == null) { // another node has had the lease meanwhile
      return;
    }
    Instance instance = new Instance(store, key);
    if (instance.root == null && !instance.isAhead()) {
      store.write(tables -> tables.removeCase(key));
    }
  }
}
