package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.operaton.bpm.engine.ProcessEngineException;
import org.operaton.bpm.engine.impl.context.Context;
import org.operaton.bpm.engine.impl.db.entitymanager.DbEntityManager;
import org.operaton.bpm.engine.impl.interceptor.CommandContext;
import org.operaton.bpm.engine.impl.jobexecutor.JobHandler;
import org.operaton.bpm.engine.impl.jobexecutor.JobHandlerConfiguration;
import org.operaton.bpm.engine.impl.persistence.entity.ExecutionEntity;
import org.operaton.bpm.engine.impl.persistence.entity.JobEntity;
import org.operaton.bpm.engine.impl.persistence.entity.MessageEntity;
import org.operaton.bpm.engine.impl.pvm.process.ActivityImpl;
import org.operaton.bpm.engine.impl.pvm.runtime.operation.PvmAtomicOperation;
import org.operaton.bpm.engine.impl.util.ClockUtil;

/**
 * Holds a token before a step until Backstitch has said whether to run it.
 *
 * <p>The token waits as at an asynchronous continuation, with a job that is not due until the
 * answer has come. So no transaction waits for the network, and a crash loses nothing.
 */
final class Gate implements JobHandler<Gate.StepId> {
  private static final String TYPE = "backstitch-gate";
  private static final Instant NEVER = Instant.parse("9000-01-01T00:00:00Z");

  record StepId(String id) implements JobHandlerConfiguration {
    @Override
    public String toCanonicalString() {
      return id;
    }
  }

  static void hold(Step step, ExecutionEntity token) {
    MessageEntity job = jobFor(token, TYPE, new StepId(step.id()), Date.from(NEVER));
    Context.getCommandContext().getJobManager().insertJob(job);
    step.gate = job.getId();
  }

  /** Returns a job, yet to be inserted, that goes on from where a token is. */
  static MessageEntity jobFor(
      ExecutionEntity token, String type, JobHandlerConfiguration configuration, Date due) {
    MessageEntity job = new MessageEntity();
    job.setExecution(token);
    job.setJobHandlerType(type);
    job.setJobHandlerConfigurationRaw(configuration.toCanonicalString());
    job.setActivityId(token.getActivityId());
    job.setProcessDefinitionId(token.getProcessDefinitionId());
    job.setProcessDefinitionKey(token.getProcessDefinition().getKey());
    job.setDeploymentId(token.getProcessDefinition().getDeploymentId());
    job.setTenantId(token.getTenantId());
    job.setExclusive(true);
    // The model may forbid a second attempt, so a failure goes to a person at once.
    job.setRetries(1);
    job.setDuedate(due);
    return job;
  }

  /** Returns an answer if it is to reuse, or else null. */
  static JsonNode keptIn(JsonNode answer) {
    return answer.path("action").asText().equals("reuse") ? answer : null;
  }

  /** Makes a gate's job due, and returns its instance. Returns null if the job has gone. */
  static String release(CommandContext context, String gate) {
    JobEntity job = context.getJobManager().findJobById(gate);
    if (job == null) {
      return null;
    }
    job.setDuedate(ClockUtil.getCurrentTime());
    return job.getProcessInstanceId();
  }

  /**
   * Returns the step that the present job is the gate of, once. Returns null at any other activity.
   */
  static Step takeReleased(Trace trace, ActivityImpl activity) {
    if (!trace.asks() || trace.job() == null) {
      return null;
    }
    for (Step step : trace.steps.open()) {
      if (trace.job().equals(step.gate) && step.activity == activity) {
        JsonNode answer = trace.notes().get(Notes.ANSWER + step.id());
        if (answer.isMissingNode()) {
          throw new ProcessEngineException(
              "Backstitch has not yet said whether to run " + activity.getId() + ".");
        }
        step.gate = null;
        step.kept = keptIn(answer);
        step.about.put("effect_key", answer.path("effect_key").asText());
        return step;
      }
    }
    return null;
  }

  /** Ends the steps whose tokens were cancelled while they waited here. */
  static void endCancelled(Trace trace) {
    DbEntityManager entities = Context.getCommandContext().getDbEntityManager();
    for (Step step : List.copyOf(trace.steps.open())) {
      JobEntity job =
          step.gate == null ? null : entities.getCachedEntity(JobEntity.class, step.gate);
      if (job != null && entities.isDeleted(job)) {
        trace.steps.cancel(step, null, trace.root);
      }
    }
  }

  @Override
  public String getType() {
    return TYPE;
  }

  @Override
  public void execute(StepId step, ExecutionEntity token, CommandContext context, String tenant) {
    Context.getCommandInvocationContext()
        .performOperation(PvmAtomicOperation.ACTIVITY_START_CREATE_SCOPE, token);
  }

  @Override
  public StepId newConfiguration(String id) {
    return new StepId(id);
  }

  @Override
  public void onDelete(StepId step, JobEntity job) {}
}
