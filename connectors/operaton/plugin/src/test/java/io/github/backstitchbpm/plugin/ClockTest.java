package io.github.backstitchbpm.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Date;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.operaton.bpm.engine.impl.util.ClockUtil;

class ClockTest {
  @AfterEach
  void letTheClockRun() {
    ClockUtil.reset();
  }

  @ParameterizedTest
  @CsvSource({"500, 900, 1000", "60000, 900, 60001", "900, 60000, 60001", "90000000, 900, 1000"})
  void goesOnFromTheLatestTransactionUnlessThatIsFarAhead(long first, long second, long now) {
    Notes notes = new Notes();
    notes.fold(Json.object().put(Notes.TIME, first));
    notes.fold(Json.object().put(Notes.TIME, second));
    ClockUtil.setCurrentTime(new Date(1000));
    assertEquals(now, new Clock(notes).now());
  }
}
