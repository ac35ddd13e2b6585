package io.github.backstitchbpm.plugin;

import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.operaton.bpm.engine.impl.cfg.ProcessEngineConfigurationImpl;

/**
 * Runs the transactions of the one node that sends events and applies plans.
 *
 * <p>Each begins by renewing a lease, which locks its row. So they run one at a time across all
 * nodes, even if a node has lost the lease without knowing, and each sees what the one before it
 * did.
 */
final class Database {
  /** Another node has the lease. */
  static final class NotLeader extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  final ProcessEngineConfigurationImpl engine;
  private final String node = UUID.randomUUID().toString();
  private final long leaseMillis;

  Database(ProcessEngineConfigurationImpl engine, long leaseMillis) {
    this.engine = engine;
    this.leaseMillis = leaseMillis;
  }

  <T> T read(Function<Store, T> work) {
    return engine.getCommandExecutorTxRequired().execute(context -> work.apply(new Store(context)));
  }

  <T> T call(Function<Store, T> work) {
    // The engine logs an exception that leaves a command, and being a follower is no error.
    List<T> result =
        read(
            store -> {
              long now = System.currentTimeMillis();
              store.write(tables -> tables.takeLease(node, now, now + leaseMillis));
              return node.equals(store.read().leaseHolder())
                  ? Collections.singletonList(work.apply(store))
                  : null;
            });
    if (result == null) {
      throw new NotLeader();
    }
    return result.get(0);
  }

  void run(Consumer<Store> work) {
    call(
        store -> {
          work.accept(store);
          return null;
        });
  }

  void giveUpLease() {
    run(store -> store.write(tables -> tables.takeLease(node, 0, 0)));
  }
}
