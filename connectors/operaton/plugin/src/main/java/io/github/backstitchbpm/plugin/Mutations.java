package io.github.backstitchbpm.plugin;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.operaton.bpm.engine.impl.persistence.entity.ExecutionEntity;
import org.operaton.bpm.engine.impl.persistence.entity.VariableInstanceEntity;
import org.operaton.bpm.engine.impl.variable.serializer.TypedValueSerializer;
import org.operaton.bpm.engine.impl.variable.serializer.ValueFieldsImpl;
import org.operaton.bpm.engine.variable.type.ValueType;
import org.operaton.bpm.engine.variable.value.BytesValue;
import org.operaton.bpm.engine.variable.value.SerializableValue;
import org.operaton.bpm.engine.variable.value.TypedValue;

/**
 * Finds objects that were changed in place, which the engine itself notices only when its command
 * ends.
 */
final class Mutations {
  private record Watched(String field, byte[] bytes) {}

  private final Map<VariableInstanceEntity, Watched> watched = new LinkedHashMap<>();
  private String unstored;

  /** Begins to watch a variable that is handed out, unless its value cannot change. */
  void watch(ExecutionEntity scope, VariableInstanceEntity variable) {
    if (variable.getByteArrayValueId() != null && !watched.containsKey(variable)) {
      byte[] stored = variable.getByteArrayValue();
      // The engine hands out the very array of a variable of bytes.
      byte[] bytes =
          stored != null && ValueType.BYTES.getName().equals(variable.getSerializerName())
              ? stored.clone()
              : stored;
      watched.put(variable, new Watched(Scopes.field(scope, variable.getName()), bytes));
    }
  }

  void forget(VariableInstanceEntity variable) {
    watched.remove(variable);
  }

  /** Returns the variables that have changed since the last call, by field. */
  @SuppressWarnings("unchecked")
  Map<String, VariableInstanceEntity> take() {
    if (watched.isEmpty()) {
      return Map.of();
    }
    // One that has been deleted has lost its bytes.
    watched.keySet().removeIf(variable -> variable.getByteArrayValueId() == null);
    Map<String, VariableInstanceEntity> changed = new LinkedHashMap<>();
    for (Map.Entry<VariableInstanceEntity, Watched> entry : watched.entrySet()) {
      VariableInstanceEntity variable = entry.getKey();
      var serializer = (TypedValueSerializer<TypedValue>) variable.getSerializer();
      TypedValue value = variable.getErrorMessage() == null ? variable.getTypedValue(false) : null;
      boolean isObject = value instanceof SerializableValue it && it.isDeserialized();
      if (!isObject && !(value instanceof BytesValue)) {
        continue;
      }
      byte[] now = isObject ? bytesOf(serializer, value) : ((BytesValue) value).getValue();
      Watched before = entry.getValue();
      if (Arrays.equals(before.bytes(), now)) {
        continue;
      }
      entry.setValue(new Watched(before.field(), now == null ? null : now.clone()));
      if (serializer.isMutableValue(value)) {
        changed.put(before.field(), variable);
      } else if (!isObject
          || !Arrays.equals(
              now, bytesOf(serializer, serializer.readValue(variable, true, false)))) {
        // More than its spelling has changed, such as the spaces in JSON.
        unstored = before.field();
      }
    }
    return changed;
  }

  /**
   * Returns a field whose change in place the engine will not store, or null. Only this transaction
   * sees that change.
   */
  String unstored() {
    return unstored;
  }

  private static byte[] bytesOf(TypedValueSerializer<TypedValue> serializer, TypedValue value) {
    ValueFieldsImpl fields = new ValueFieldsImpl();
    serializer.writeValue(value, fields);
    return fields.getByteArrayValue();
  }
}
