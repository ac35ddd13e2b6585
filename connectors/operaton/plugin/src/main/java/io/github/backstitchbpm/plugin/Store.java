package io.github.backstitchbpm.plugin;

import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.ibatis.session.SqlSession;
import org.operaton.bpm.engine.impl.interceptor.CommandContext;

/** The plugin's tables, in a transaction of the engine's. */
final class Store {
  private final SqlSession session;

  Store(CommandContext context) {
    session = context.getDbSqlSession().getSqlSession();
  }

  Tables read() {
    return session.getMapper(Tables.class);
  }

  /**
   * The engine counts the statements of its own batch, so none of the plugin's may be left in it.
   */
  void write(Consumer<Tables> statements) {
    statements.accept(session.getMapper(Tables.class));
    session.flushStatements();
  }

  Notes notesOf(String instance) {
    Notes notes = new Notes();
    read().notesOf(instance).forEach(row -> notes.fold(Json.parse(row.notes())));
    return notes;
  }

  void append(Entry entry) {
    String notes = entry.notes().toString();
    String events = entry.events().toString();
    String attempt = Objects.toString(entry.attempt(), null);
    var row = new Tables.JournalRow(0, entry.caseKey(), entry.instance(), notes, events, attempt);
    write(tables -> tables.addToJournal(row, notes.length() + events.length()));
  }

  /** Returns the id of the last row that fits in a budget of characters. The first always fits. */
  static long lastWithin(List<Tables.Size> sizes, int budget) {
    long last = -1;
    long total = 0;
    for (Tables.Size size : sizes) {
      total += size.chars();
      if (last >= 0 && total > budget) {
        break;
      }
      last = size.id();
    }
    return last;
  }
}
