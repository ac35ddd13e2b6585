package io.github.backstitchbpm.plugin;

import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.ibatis.session.SqlSession;
import org.operaton.bpm.engine.impl.interceptor.CommandContext;

/** The plugin's tables, in a transaction of the engine's. */
final class Store {
  private final SqlSession session;
  private final Tables tables;

  Store(CommandContext context) {
    session = context.getDbSqlSession().getSqlSession();
    tables = session.getMapper(Tables.class);
  }

  Tables read() {
    return tables;
  }

  /**
   * The engine counts the statements of its own batch, so none of the plugin's may be left in it.
   */
  void write(Consumer<Tables> statements) {
    statements.accept(tables);
    session.flushStatements();
  }

  Notes notesOf(String instance) {
    Notes notes = new Notes();
    read().notesOf(instance).forEach(changes -> notes.fold(Json.parse(changes)));
    return notes;
  }

  void append(Entry entry) {
    String notes = Json.text(entry.notes());
    String events = Json.text(entry.events());
    String attempt = Objects.toString(entry.attempt(), null);
    int chars = notes.length() + events.length();
    write(to -> to.addToJournal(entry.caseKey(), entry.instance(), notes, events, attempt, chars));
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
