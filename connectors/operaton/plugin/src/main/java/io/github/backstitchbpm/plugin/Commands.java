package io.github.backstitchbpm.plugin;

import java.util.ArrayList;
import java.util.List;
import org.operaton.bpm.engine.impl.AbstractNativeQuery;
import org.operaton.bpm.engine.impl.AbstractQuery;
import org.operaton.bpm.engine.impl.cfg.ProcessEngineConfigurationImpl;
import org.operaton.bpm.engine.impl.interceptor.Command;
import org.operaton.bpm.engine.impl.interceptor.CommandInterceptor;
import org.operaton.bpm.engine.impl.interceptor.Session;
import org.operaton.bpm.engine.impl.interceptor.SessionFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands around each of the engine's commands. It writes what a rolled-back transaction did to the
 * journal, in a transaction of its own.
 */
final class Commands extends CommandInterceptor implements SessionFactory {
  private static final Logger LOG = LoggerFactory.getLogger(Commands.class);

  private final ProcessEngineConfigurationImpl engine;
  private final IntentWriter intents;
  private final NewJobs newJobs = new NewJobs();

  /**
   * What is to be written once the outermost command has given its connection back. Null outside
   * commands.
   */
  private final ThreadLocal<List<Entry>> pending = new ThreadLocal<>();

  Commands(ProcessEngineConfigurationImpl engine, IntentWriter intents) {
    this.intents = intents;
    this.engine = engine;
  }

  @Override
  public <T> T execute(Command<T> command) {
    if (pending.get() != null) {
      return executeNested(command);
    }
    List<Entry> rolledBack = new ArrayList<>();
    pending.set(rolledBack);
    try {
      return next.execute(command);
    } finally {
      pending.remove();
      write(rolledBack);
    }
  }

  private <T> T executeNested(Command<T> command) {
    Recorder recorder = Recorder.ifAny();
    if (recorder == null) {
      return next.execute(command);
    }
    if (command instanceof AbstractQuery || command instanceof AbstractNativeQuery) {
      // A query goes to the database, past the variables' scopes.
      recorder.traces().stream()
          .filter(trace -> !trace.isQuiet() && !trace.frames.isEmpty())
          .forEach(trace -> trace.quietly(trace.observer::readUnknown));
    }
    T result = next.execute(command);
    List.copyOf(recorder.traces()).forEach(trace -> trace.observer.settleOutside());
    return result;
  }

  private void afterRollback(List<Entry> entries) {
    if (pending.get() == null) { // the caller's own transaction has ended, after the command
      write(entries);
    } else {
      pending.get().addAll(entries);
    }
  }

  private void write(List<Entry> entries) {
    if (entries.isEmpty()) {
      return;
    }
    try {
      engine
          .getCommandExecutorTxRequiresNew()
          .execute(
              context -> {
                entries.forEach(new Store(context)::append);
                return null;
              });
      JobLock.afterRecording(entries);
    } catch (RuntimeException e) { // the caller must get its own exception
      LOG.error(
          "The work of a rolled-back transaction could not be recorded for the case {}.",
          entries.get(0).caseKey(),
          e);
    }
  }

  @Override
  public Class<?> getSessionType() {
    return Recorder.class;
  }

  @Override
  public Session openSession() {
    return new Recorder(intents, newJobs, this::afterRollback);
  }
}
