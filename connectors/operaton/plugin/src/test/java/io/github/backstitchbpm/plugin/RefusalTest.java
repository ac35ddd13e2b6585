package io.github.backstitchbpm.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Date;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.operaton.bpm.engine.impl.persistence.entity.JobEntity;
import org.operaton.bpm.engine.variable.Variables;

/** A plan that cannot be applied rightly is refused with its reason, before anything is undone. */
class RefusalTest extends Rig {
  private static final Bpmn PAY = Bpmn.task("pay", "a", "receipt");
  private static final Bpmn SEND = Bpmn.service("send", "work.run(execution, '', '')").async();

  private void failAtSend(Bpmn body, Map<String, Object> variables) {
    WORK.broken.add("send");
    start(Bpmn.sequence(body, SEND), variables);
    untilHalted();
    WORK.broken.clear();
    WORK.calls.clear();
  }

  private void assertRefused(String plan, String reason) {
    operator.approve(plan);
    until(
        () ->
            operator.status().equals("halted")
                && operator.incident().get("code").asText().equals("plugin.refused"));
    assertTrue(operator.incident().get("reason").asText().contains(reason), operator::toString);
    assertEquals(List.of(), WORK.calls);
    assertEquals(
        1,
        ENGINE
            .runtime
            .createProcessInstanceQuery()
            .processInstanceId(instance)
            .suspended()
            .count());
  }

  @Test
  void undoesNothingForPlansThatItCannotFinishButStillCancels() {
    WORK.code.put(
        "hint", execution -> execution.setVariable("secret", Variables.stringValue("x", true)));
    failAtSend(Bpmn.sequence(PAY, Bpmn.code("hint")), Map.of("a", 1));
    assertRefused("{'remedy': 'retry'}", "transient variable secret");
    operator.approve("{'remedy': 'cancel'}");
    until(() -> ENGINE.runtime.createProcessInstanceQuery().count() == 0);
    assertEquals(List.of("pay[1]"), WORK.undone);
  }

  @Test
  void failsTheCompensationsOfPlansThatItCannotFinish() {
    failAtSend(PAY, Map.of("a", 1, "secret", Variables.stringValue("x", true)));
    operator.correct("{'a': 2}", "now");
    until(() -> operator.execution("pay").at("/compensation/result").asText().equals("failed"));
    assertTrue(operator.execution("pay").at("/compensation/note").asText().contains("transient"));
    assertEquals(List.of(), WORK.undone);
  }

  @Test
  void refusesAfterChangesFromOutsideToFieldsThatActivitiesWrite() {
    failAtSend(PAY, Map.of("a", 1));
    ENGINE.runtime.setVariable(instance, "receipt", 0);
    untilSent();
    assertRefused("{'remedy': 'retry'}", "receipt from outside");
  }

  @Test
  void refusesWithoutStartValuesThatWereTooLargeToKeep() {
    failAtSend(PAY, Map.of("a", 1, "scan", new byte[2_000_000]));
    assertRefused("{'remedy': 'retry'}", "digest of the start value scan");
  }

  @Test
  void refusesIfSomeNodeDiedWithOneOfItsJobs() {
    ENGINE.neglected.add("timers");
    WORK.broken.add("send");
    start(Bpmn.parallel("both", Bpmn.timer("pause"), SEND), Map.of());
    untilHalted();
    WORK.calls.clear();
    String timer =
        ENGINE.engine.getManagementService().createJobQuery().timers().singleResult().getId();
    ENGINE
        .configuration()
        .getCommandExecutorTxRequired()
        .execute(
            context -> {
              JobEntity job = context.getJobManager().findJobById(timer);
              job.setLockOwner("a node that has died");
              job.setLockExpirationTime(new Date(0));
              return null;
            });
    assertRefused("{'remedy': 'retry'}", "never finished it");
  }

  @Test
  void refusesAfterChangesInPlaceThatTheEngineDoesNotStore() {
    WORK.code.put("flip", execution -> ((byte[]) execution.getVariable("bytes"))[0]++);
    failAtSend(Bpmn.code("flip"), Map.of("bytes", new byte[] {1}));
    assertRefused("{'remedy': 'retry'}", "bytes was changed in place");
  }

  @Test
  void refusesAfterModifications() {
    ENGINE.neglected.add("ask");
    WORK.broken.add("send");
    start(Bpmn.sequence(Bpmn.node("userTask", "ask"), SEND), Map.of());
    ENGINE
        .runtime
        .createProcessInstanceModification(instance)
        .startBeforeActivity("send")
        .cancelAllForActivity("ask")
        .execute();
    untilHalted();
    WORK.calls.clear();
    assertRefused("{'remedy': 'retry'}", "modified by hand");
  }

  @Test
  void refusesToRepeatCallsThatAreUnderWay() {
    ENGINE.neglected.add("ask");
    ENGINE.deploy(
        "slow.bpmn",
        Bpmn.sequence(Bpmn.task("inner", "", ""), Bpmn.node("userTask", "ask")).file("slow"));
    WORK.broken.add("send");
    start(
        Bpmn.parallel("both", Bpmn.node("callActivity", "call", "calledElement='slow'", ""), SEND),
        Map.of());
    untilHalted();
    WORK.calls.clear();
    assertRefused("{'remedy': 'retry'}", "the call call");
  }

  @Test
  void refusesSerializedObjectsThatPeopleGive() {
    failAtSend(Bpmn.node("task", "nothing"), Map.of("a", 1));
    String object =
        "{'backstitch.type': 'object', 'value': 'rO0ABXA=', 'info': {'serializationDataFormat': '"
            + Values.JAVA_FORMAT
            + "'}}";
    assertRefused(
        "{'remedy': 'correct', 'fields': {'a': " + object + "}}", "serialized Java object");
  }
}
