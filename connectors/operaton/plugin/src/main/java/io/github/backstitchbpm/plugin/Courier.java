package io.github.backstitchbpm.plugin;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The plugin's own thread. It numbers and sends events, and looks for plans. */
final class Courier {
  private static final Logger LOG = LoggerFactory.getLogger(Courier.class);
  private static final long HURRIED_MILLIS = 10;

  private final Database database;
  private final Collector collector;
  private final Sender sender;
  private final Watcher watcher;
  private final Sweeper sweeper;
  private final long pollMillis;
  private final CountDownLatch stopping = new CountDownLatch(1);
  private final Thread thread = new Thread(this::run, "backstitch-courier");
  private long nextPoll;

  /** A recovering instance waits for each answer, so until this time the courier rests less. */
  private long hurriesUntil;

  private String lastTrouble;

  Courier(Database database, Client client, long pollMillis) {
    this.database = database;
    this.pollMillis = pollMillis;
    collector = new Collector(database);
    sender =
        new Sender(
            database,
            client,
            pollMillis,
            () -> hurriesUntil = System.currentTimeMillis() + pollMillis);
    watcher = new Watcher(database, client);
    sweeper = new Sweeper(database, client);
  }

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  void stop() {
    stopping.countDown();
    try {
      thread.join(Duration.ofSeconds(20).toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    try {
      long rest = 0;
      while (!stopping.await(rest, TimeUnit.MILLISECONDS)) {
        rest = takeTurn();
      }
      database.giveUpLease();
    } catch (InterruptedException | RuntimeException e) {
      LOG.debug("The lease was not given up, so it will run out.", e);
    } finally {
      sender.close();
    }
  }

  /** Returns how long to rest. */
  private long takeTurn() {
    boolean hasMoreToCollect = false;
    try {
      hasMoreToCollect = collector.collect();
      boolean hasMore = sender.send() || hasMoreToCollect;
      if (System.currentTimeMillis() >= nextPoll) {
        hasMore |= watcher.poll();
        nextPoll = System.currentTimeMillis() + pollMillis;
        sweeper.takeTurn();
      }
      if (lastTrouble != null) {
        LOG.info("Events are going to Backstitch again.");
        lastTrouble = null;
      }
      return hasMore
          ? 0
          : System.currentTimeMillis() < hurriesUntil
              ? Math.min(HURRIED_MILLIS, pollMillis)
              : pollMillis;
    } catch (Database.NotLeader e) {
      return pollMillis;
    } catch (RuntimeException e) {
      if (!e.toString().equals(lastTrouble)) {
        lastTrouble = e.toString();
        LOG.warn("Events wait in the engine's database until this has passed: {}", lastTrouble);
        LOG.debug("The cause:", e);
      }
      return hasMoreToCollect ? 0 : pollMillis;
    }
  }
}
