package io.github.backstitchbpm.plugin;

import org.operaton.bpm.engine.impl.util.ClockUtil;

/**
 * The time of an instance's events in one transaction.
 *
 * <p>A replay takes its order from these times, and the nodes' clocks may differ. So a node whose
 * clock is behind the instance's last transaction goes on from that one's time.
 */
final class Clock {
  /** A clock that was further ahead was wrong, and must not hold the instance at its time. */
  private static final long MAX_LEAD_MILLIS = 3_600_000;

  private final long lead;

  Clock(Notes notes) {
    long behind = notes.get(Notes.TIME).asLong() + 1 - ofNode();
    lead = behind > 0 && behind <= MAX_LEAD_MILLIS ? behind : 0;
  }

  long now() {
    return ofNode() + lead;
  }

  private static long ofNode() {
    return ClockUtil.getCurrentTime().getTime();
  }
}
