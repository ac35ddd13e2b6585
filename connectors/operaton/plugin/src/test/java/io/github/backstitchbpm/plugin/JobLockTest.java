package io.github.backstitchbpm.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A job's lock stands for its first tasks, and raises no doubt while its holder lives. */
class JobLockTest extends Rig {
  private static final Map<String, Object> START = Map.of("a", 1);
  private static final Bpmn PAY = Bpmn.task("pay", "a", "");
  private static final Bpmn SEND = Bpmn.task("send", "a", "");
  private static final Bpmn LOOK = Bpmn.code("look");

  private static void onAnotherThread(Runnable work) {
    CompletableFuture.runAsync(work, it -> new Thread(it).start()).join();
  }

  private static void expireLocks() {
    ENGINE.select(
        "UPDATE ACT_RU_JOB SET LOCK_EXP_TIME_ = '2001-01-01' WHERE LOCK_OWNER_ IS NOT NULL");
  }

  /** Lets the time pass in which a holder would have shown that it lives. */
  private void untilGivenUp() {
    ENGINE.select(
        "UPDATE BACKSTITCH_INTENT SET EXPIRES = 0 WHERE INSTANCE_ID = '" + instance + "'");
    Engine.await(() -> operator, () -> intents() + ENGINE.unsent() == 0);
  }

  private long intents() {
    return ENGINE.select(
        "SELECT COUNT(*) FROM BACKSTITCH_INTENT WHERE INSTANCE_ID = '" + instance + "'");
  }

  static Stream<Object[]> jobs() {
    Bpmn all = Bpmn.sequence(PAY, SEND, LOOK);
    Bpmn due = Bpmn.node("intermediateCatchEvent", "due", "", Bpmn.TIMER.replace("P1D", "PT0S"));
    return Stream.of(
        new Object[] {all.async(), 0},
        new Object[] {
          Bpmn.node("task", "first").with("operaton:asyncAfter='true'").then("", all), 0
        },
        new Object[] {due.then("", all), 0},
        new Object[] {Bpmn.subprocess("scope", all).async(), 0},
        new Object[] {
          Bpmn.split("exclusive", "choice", "a == 1", all, "a != 1", Bpmn.code("other")).async(), 1
        });
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("jobs")
  void writesOnlyAfterChoices(Bpmn body, long writes) {
    List<Long> seen = new ArrayList<>();
    WORK.code.put("look", execution -> seen.add(intents()));
    start(body, START);
    ENGINE.executor.drain();
    assertEquals(List.of(writes), seen);
  }

  @Test
  void doubtsNothingOfJobsThatAreDeletedInTheQueue() {
    start(PAY.async(), START);
    var queue = ENGINE.executor.acquire();
    ENGINE.runtime.deleteProcessInstance(instance, "Nobody wants it.");
    assertEquals(1, intents());
    ENGINE.executor.run(queue);
    untilGivenUp();
    assertEquals(List.of(), operator.list("executions"));
    assertEquals(List.of(), operator.list("incidents"));
  }

  @Test
  void keepsTheLockOfAnotherNodeOnTheJobThatThisOneCreated() {
    start(PAY.async(), START);
    ENGINE.select(
        "UPDATE ACT_RU_JOB SET LOCK_OWNER_ = 'dead', REV_ = REV_ + 1"
            + " WHERE PROCESS_INSTANCE_ID_ = '"
            + instance
            + "'");
    expireLocks();
    ENGINE.executor.acquire();
    assertEquals(1, intents());
  }

  @Test
  void keepsTheLockThatItsJobWasCreatedWith() {
    List<Long> seen = new ArrayList<>();
    WORK.code.put(
        "look",
        execution -> {
          onAnotherThread(
              () -> {
                seen.add(ENGINE.select("SELECT MAX(REV_) FROM ACT_RU_JOB"));
                expireLocks();
                ENGINE.executor.acquire();
              });
          seen.add(intents());
        });
    start(Bpmn.sequence(PAY.async(), LOOK.async()), START);
    ENGINE.executor.run(ENGINE.executor.acquire());
    assertEquals(List.of(1L, 1L), seen);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void goesByTheAttemptOfHoldersThatLive(boolean isTakenOver) {
    List<Long> seen = new ArrayList<>();
    WORK.code.put(
        "look",
        execution -> {
          onAnotherThread(
              () -> {
                if (isTakenOver) {
                  assertEquals(1, ENGINE.executor.acquire().size());
                } else {
                  ENGINE.runtime.deleteProcessInstance(instance, "Nobody wants it.");
                }
              });
          seen.add(intents());
          throw new IllegalStateException("It has taken too long.");
        });
    start(Bpmn.sequence(PAY.async(), LOOK, SEND), START);
    var queue = ENGINE.executor.acquire();
    expireLocks();
    ENGINE.executor.run(queue);
    assertEquals(List.of(1L), seen);
    assertEquals(0, intents());
    ENGINE.runtime.deleteProcessInstanceIfExists(
        instance, "Nobody wants it.", true, true, true, false);
    untilSent();
    assertEquals(1, operator.executions("pay").size());
    assertEquals(List.of(), operator.executions("send"));
  }

  @Test
  void asksIfTheJobIsDeletedAfterTheDeathIsKnown() {
    start(LOOK.async(), START);
    ENGINE.executor.acquire();
    expireLocks();
    final var queue = ENGINE.executor.acquire();
    untilGivenUp();
    assertEquals(List.of(), operator.list("incidents"));
    ENGINE.runtime.deleteProcessInstance(instance, "Nobody wants it.");
    ENGINE.executor.run(queue);
    untilGivenUp();
    assertEquals("plugin.died", operator.incident().get("code").asText());
    assertEquals("look", operator.incident().get("activity").asText());
  }

  @Test
  void keepsTheLockOfAnAttemptThatCannotBeRecorded() {
    WORK.broken.add("send");
    start(Bpmn.sequence(PAY.async(), SEND), START);
    Engine.await(() -> operator, () -> ENGINE.unsent() == 0);
    ENGINE.select("ALTER TABLE BACKSTITCH_JOURNAL ADD CONSTRAINT FULL_UP CHECK (ATTEMPT IS NULL)");
    try {
      ENGINE.executor.run(ENGINE.executor.acquire());
    } finally {
      ENGINE.select("ALTER TABLE BACKSTITCH_JOURNAL DROP CONSTRAINT FULL_UP");
    }
    ENGINE.runtime.deleteProcessInstance(instance, "Nobody wants it.");
    untilGivenUp();
    assertTrue(WORK.effects.containsKey(operator.execution("pay").get("effect_key").asText()));
  }

  @Test
  void takesTheCallThatTheRetryHasBegunAsRepeated() {
    String called = ENGINE.deploy(Bpmn.node("userTask", "idle"));
    start(Bpmn.node("callActivity", "call", "calledElement='" + called + "'", "").async(), START);
    ENGINE.executor.acquire();
    expireLocks();
    ENGINE.executor.drain();
    assertEquals(1, intents());
    untilGivenUp();
    assertEquals(List.of(), operator.list("incidents"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void doubtsTheTaskOfRecoveredInstances(boolean isDeleted) {
    WORK.broken.add("pay");
    start(PAY.async(), START);
    untilHalted();
    WORK.broken.clear();
    operator.approve("{'remedy': 'retry'}");
    var tasks = ENGINE.engine.getManagementService().createJobQuery().active().executable();
    Engine.await(() -> operator, () -> tasks.count() == 1);
    ENGINE.executor.run(ENGINE.executor.acquire()); // the asynchronous continuation
    Engine.await(() -> operator, () -> !ENGINE.executor.acquire().isEmpty());
    expireLocks();
    if (isDeleted) {
      ENGINE.runtime.deleteProcessInstance(instance, "Nobody wants it.");
    } else {
      ENGINE.executor.drain();
    }
    assertEquals(1, intents());
    untilGivenUp();
    assertEquals(
        isDeleted,
        operator.list("incidents").toString().contains("plugin.died"),
        operator::toString);
  }
}
