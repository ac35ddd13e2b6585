package io.github.backstitchbpm.plugin;

import org.operaton.bpm.engine.impl.util.ClockUtil;

/**
 * The time of an instance's events in one transaction.
 *
 * <p>A replay takes its order from these times, and the nodes' clocks may differ. So a node whose
 * clock is behind the instance's last transaction goes on from that one's time.
 */
final class Clock {
  private final long lead;

  Clock(Notes notes) {
    lead = Math.max(0, notes.get(Notes.TIME).asLong() + 1 - ofNode());
  }

  long now() {
    return ofNode() + lead;
  }

  private static long ofNode() {
    return ClockUtil.getCurrentTime().getTime();
  }
}
