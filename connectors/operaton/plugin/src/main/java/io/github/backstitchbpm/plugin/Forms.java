package io.github.backstitchbpm.plugin;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.operaton.bpm.engine.ProcessEngineException;
import org.operaton.bpm.engine.delegate.Expression;
import org.operaton.bpm.engine.impl.bpmn.behavior.UserTaskActivityBehavior;
import org.operaton.bpm.engine.impl.form.handler.DefaultFormHandler;
import org.operaton.bpm.engine.impl.form.handler.DefaultTaskFormHandler;
import org.operaton.bpm.engine.impl.form.handler.DelegateTaskFormHandler;
import org.operaton.bpm.engine.impl.form.handler.FormFieldHandler;
import org.operaton.bpm.engine.impl.form.handler.TaskFormHandler;
import org.operaton.bpm.engine.impl.pvm.process.ActivityImpl;
import org.operaton.bpm.engine.impl.task.TaskDefinition;

/** What a person sees of the variables at a user task. */
final class Forms {
  private Forms() {}

  /** Returns the fields of the task's form, or null if the person may have seen anything. */
  static List<String> fieldsOf(ActivityImpl userTask) {
    TaskDefinition task =
        ((UserTaskActivityBehavior) userTask.getActivityBehavior()).getTaskDefinition();
    if (task.getFormKey() != null || task.getOperatonFormDefinitionKey() != null) {
      return null;
    }
    TaskFormHandler handler = task.getTaskFormHandler();
    Object form =
        handler instanceof DelegateTaskFormHandler wrapper ? wrapper.getFormHandler() : handler;
    if (form == null
        || form.getClass() != DefaultTaskFormHandler.class
        || !listIn(form, "formPropertyHandlers").isEmpty()) {
      return null;
    }
    List<String> names = new ArrayList<>();
    for (Object each : listIn(form, "formFieldHandlers")) {
      FormFieldHandler field = (FormFieldHandler) each;
      // The engine evaluates these whenever the form is shown, in a command that is no part of the
      // task.
      if (isComputed(field.getLabel()) || isComputed(field.getDefaultValueExpression())) {
        return null;
      }
      names.add(field.getId());
    }
    return names.isEmpty() ? null : names;
  }

  private static boolean isComputed(Expression expression) {
    return expression != null && !expression.isLiteralText();
  }

  private static List<?> listIn(Object form, String name) {
    try {
      Field field = DefaultFormHandler.class.getDeclaredField(name);
      field.setAccessible(true);
      return (List<?>) field.get(form);
    } catch (ReflectiveOperationException e) {
      throw new ProcessEngineException(
          "The Backstitch plugin does not know this version of the engine's forms.", e);
    }
  }
}
