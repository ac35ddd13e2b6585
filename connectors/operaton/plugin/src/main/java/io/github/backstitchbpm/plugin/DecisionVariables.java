package io.github.backstitchbpm.plugin;

import java.util.Set;
import org.operaton.bpm.engine.variable.context.VariableContext;
import org.operaton.bpm.engine.variable.impl.VariableMapImpl;
import org.operaton.bpm.engine.variable.value.TypedValue;

/**
 * The variables of a DMN decision. The engine copies all of them before it evaluates one, which
 * would count as reading all. This copy repeats on the original each look-up that the decision
 * makes, so that just those are observed.
 */
final class DecisionVariables extends VariableMapImpl {
  private static final long serialVersionUID = 1L;

  private final transient VariableContext original;

  DecisionVariables(VariableContext original) {
    this.original = original;
    original.keySet().forEach(name -> putValueTyped(name, original.resolve(name)));
  }

  @Override
  public TypedValue resolve(String name) {
    original.containsVariable(name);
    return super.resolve(name);
  }

  @Override
  public boolean containsVariable(String name) {
    original.containsVariable(name);
    return super.containsVariable(name);
  }

  @Override
  public Set<String> keySet() {
    original.keySet();
    return super.keySet();
  }
}
