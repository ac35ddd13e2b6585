import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.el.ELException;
import jakarta.el.ExpressionFactory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.camunda.feel.api.EvaluationResult;
import org.camunda.feel.api.FeelEngineApi;
import org.camunda.feel.api.FeelEngineBuilder;
import org.operaton.bpm.impl.juel.ExpressionFactoryImpl;
import org.operaton.bpm.impl.juel.SimpleContext;

/**
 * Reads trials as JSON, and writes what Operaton's JUEL or Camunda's FEEL makes of each: true,
 * false, or null if it fails or gives anything else.
 */
public final class Evaluate {
  /** A condition and the variables to try it on. */
  public record Trial(String source, Map<String, Object> variables) {}

  /** Stands for an engine's "execution". */
  public record Execution(Map<String, Object> variables) {
    /** Returns the value of a variable. */
    public Object getVariable(String name) {
      return variables.get(name);
    }
  }

  private static final ExpressionFactory JUEL = new ExpressionFactoryImpl();

  private Evaluate() {}

  /** Takes the dialect as its argument. */
  public static void main(String[] args) throws IOException {
    ObjectMapper json = new ObjectMapper();
    FeelEngineApi feel = args[0].equals("feel") ? FeelEngineBuilder.forJava().build() : null;
    List<Boolean> answers = new ArrayList<>();
    for (Trial trial : json.readValue(System.in, new TypeReference<List<Trial>>() {})) {
      Object result = feel == null ? inJuel(trial) : inFeel(feel, trial);
      answers.add(result instanceof Boolean holds ? holds : null);
    }
    json.writeValue(System.out, answers);
  }

  private static Object inJuel(Trial trial) {
    SimpleContext context = new SimpleContext();
    trial.variables().forEach((name, value) -> bind(context, name, value));
    bind(context, "execution", new Execution(trial.variables()));
    try {
      return JUEL.createValueExpression(context, trial.source(), Object.class).getValue(context);
    } catch (ELException | ArithmeticException | ClassCastException | NumberFormatException e) {
      return null;
    }
  }

  private static void bind(SimpleContext context, String name, Object value) {
    context.setVariable(name, JUEL.createValueExpression(value, Object.class));
  }

  private static Object inFeel(FeelEngineApi feel, Trial trial) {
    EvaluationResult result = feel.evaluateExpression(trial.source(), trial.variables());
    return result.isSuccess() ? result.result() : null;
  }
}
