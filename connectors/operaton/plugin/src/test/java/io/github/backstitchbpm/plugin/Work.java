package io.github.backstitchbpm.plugin;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.operaton.bpm.engine.delegate.BpmnError;
import org.operaton.bpm.engine.delegate.DelegateExecution;
import org.operaton.bpm.engine.delegate.JavaDelegate;

/**
 * The application's code in the tests, and the outside world that it acts on. Models call it {@code
 * work}.
 */
public final class Work {
  /** Each call of a task, also those that were repeated or rolled back. */
  final List<String> calls = new CopyOnWriteArrayList<>();

  /** The effects that stand, by key. As at a bank, a second call with a key changes nothing. */
  final Map<String, String> effects = new ConcurrentHashMap<>();

  /** A key stays used when its effect has been undone. */
  private final Set<String> usedKeys = ConcurrentHashMap.newKeySet();

  final List<String> undone = new CopyOnWriteArrayList<>();

  /** The activities that throw. */
  final Set<String> broken = ConcurrentHashMap.newKeySet();

  final Map<String, Consumer<DelegateExecution>> code = new ConcurrentHashMap<>();

  /** Reads some variables, has an effect, and writes a variable that follows from them. */
  public void run(DelegateExecution execution, String reads, String write) {
    String effect = describe(execution.getCurrentActivityId(), reads, execution::getVariable);
    calls.add(execution.getCurrentActivityId());
    throwIfBroken(execution);
    act(Backstitch.effectKey(execution), effect);
    if (!write.isEmpty()) {
      execution.setVariable(write, result(effect));
    }
  }

  /** Is {@link #run}, but throws a BPMN error in place of an odd result. */
  public void runOrDecline(DelegateExecution execution, String reads, String write) {
    if (result(describe(execution.getCurrentActivityId(), reads, execution::getVariable)) % 2
        == 1) {
      calls.add(execution.getCurrentActivityId());
      execution.setVariable(write, -1);
      throw new BpmnError("declined", "It was declined.");
    }
    run(execution, reads, write);
  }

  /** Is a compensation handler. */
  public void undo(DelegateExecution execution) {
    throwIfBroken(execution);
    String effect = effects.remove(Backstitch.effectKey(execution));
    if (effect != null) {
      undone.add(effect);
    }
  }

  /** Runs what a test has put in {@link #code}. */
  public void call(DelegateExecution execution) {
    calls.add(execution.getCurrentActivityId());
    throwIfBroken(execution);
    code.get(execution.getCurrentActivityId()).accept(execution);
  }

  public JavaDelegate getAdder() {
    return new ObservationTest.Adder();
  }

  /** Reads a variable in a way that the BPMN file does not show. */
  public boolean isSmall(DelegateExecution execution, String name) {
    return (Integer) execution.getVariable(name) < 10;
  }

  private void throwIfBroken(DelegateExecution execution) {
    if (broken.contains(execution.getCurrentActivityId())) {
      throw new IllegalStateException(execution.getCurrentActivityId() + " is out of order");
    }
  }

  void act(String key, String effect) {
    String name = key == null ? UUID.randomUUID().toString() : key;
    if (usedKeys.add(name)) {
      effects.put(name, effect);
    }
  }

  static String describe(String activity, String reads, Function<String, Object> variables) {
    return activity
        + Arrays.stream(reads.split(" ")).filter(name -> !name.isEmpty()).map(variables).toList();
  }

  static int result(String effect) {
    return Integer.parseInt(Json.sha256(effect).substring(0, 2), 16);
  }

  List<String> standing() {
    return effects.values().stream().sorted().toList();
  }

  long count(String activity) {
    return calls.stream().filter(activity::equals).count();
  }

  void reset() {
    Stream.of(calls, undone, broken).forEach(Collection::clear);
    effects.clear();
    code.clear();
  }
}
