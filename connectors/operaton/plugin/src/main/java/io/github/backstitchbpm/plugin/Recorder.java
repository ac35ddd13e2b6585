package io.github.backstitchbpm.plugin;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.operaton.bpm.engine.impl.cfg.TransactionState;
import org.operaton.bpm.engine.impl.context.Context;
import org.operaton.bpm.engine.impl.interceptor.CommandContext;
import org.operaton.bpm.engine.impl.interceptor.Session;
import org.operaton.bpm.engine.impl.persistence.entity.ExecutionEntity;

/**
 * The traces of one transaction. As a session of the engine, it writes them to the journal before
 * the commit.
 */
final class Recorder implements Session {
  /**
   * The traces that are being recorded, by their instance's object, for code that leaves the
   * engine's thread.
   */
  private static final Map<ExecutionEntity, Trace> LIVE =
      Collections.synchronizedMap(new IdentityHashMap<>());

  final CommandContext context = Context.getCommandContext();
  private final Map<String, Trace> traces = new LinkedHashMap<>();
  private final List<Entry> rolledBack = new ArrayList<>();
  final IntentWriter intents;
  final NewJobs newJobs;
  private boolean isFlushed;

  /**
   * Says that the variable which is looked up next is about to be set, and so is not being read.
   */
  boolean isLookingForHolder;

  Recorder(IntentWriter intents, NewJobs newJobs, Consumer<List<Entry>> afterRollback) {
    this.intents = intents;
    this.newJobs = newJobs;
    context
        .getTransactionContext()
        .addTransactionListener(
            TransactionState.ROLLED_BACK,
            ended -> {
              traces.values().stream()
                  .map(Trace::rollBack)
                  .filter(Objects::nonNull)
                  .forEach(rolledBack::add);
              if (!rolledBack.isEmpty()) {
                afterRollback.accept(rolledBack);
              }
            });
  }

  /** Returns that of the present transaction, or null outside an engine that has the plugin. */
  static Recorder current() {
    CommandContext context = Context.getCommandContext();
    if (context == null || !context.getSessionFactories().containsKey(Recorder.class)) {
      return null;
    }
    Recorder recorder = context.getSession(Recorder.class);
    return recorder.isFlushed ? null : recorder;
  }

  /** Returns the present transaction's, if it has touched an instance. */
  static Recorder ifAny() {
    CommandContext context = Context.getCommandContext();
    return context == null ? null : (Recorder) context.getSessions().get(Recorder.class);
  }

  /** Returns the trace of an execution's own instance. */
  Trace traceOf(ExecutionEntity execution) {
    Trace trace = traces.get(execution.getProcessInstanceId());
    if (trace != null) {
      return trace;
    }
    ExecutionEntity root = execution.getProcessInstance();
    return traces.computeIfAbsent(
        root.getId(),
        id -> {
          Trace created = new Trace(this, root);
          LIVE.put(root, created);
          return created;
        });
  }

  Collection<Trace> traces() {
    return traces.values();
  }

  /** Notes that another thread is reading an instance's variables. */
  static void readOffThread(ExecutionEntity scope) {
    Trace trace = LIVE.get(scope);
    Frame frame = trace == null ? null : trace.frames.peek();
    if (frame != null && frame.step != null) {
      frame.step.readsUnknown = true;
    }
  }

  @Override
  public void flush() {
    if (isFlushed) {
      return;
    }
    List<Entry> entries =
        List.copyOf(traces.values()).stream().map(Trace::commit).filter(Objects::nonNull).toList();
    isFlushed = true;
    entries.forEach(entry -> new Store(context).append(entry));
    if (!traces.isEmpty()) {
      newJobs.note(context.getDbEntityManager());
    }
  }

  @Override
  public void close() {
    traces.values().forEach(trace -> LIVE.remove(trace.root));
  }
}
