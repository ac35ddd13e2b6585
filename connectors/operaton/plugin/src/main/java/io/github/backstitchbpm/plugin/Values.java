package io.github.backstitchbpm.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.operaton.bpm.engine.ProcessEngineException;
import org.operaton.bpm.engine.impl.context.Context;
import org.operaton.bpm.engine.variable.Variables;
import org.operaton.bpm.engine.variable.type.SerializableValueType;
import org.operaton.bpm.engine.variable.type.ValueType;
import org.operaton.bpm.engine.variable.value.FileValue;
import org.operaton.bpm.engine.variable.value.ObjectValue;
import org.operaton.bpm.engine.variable.value.SerializableValue;
import org.operaton.bpm.engine.variable.value.TypedValue;

/**
 * Turns the engine's typed values into JSON and back.
 *
 * <p>A value is plain JSON where it can be, so that a person can read and correct it. The first
 * plain value of a field notes its type. Any other value says its own type, in an envelope.
 */
final class Values {
  static final String JAVA_FORMAT = Variables.SerializationDataFormats.JAVA.getName();

  /** After the name of an argument, whose type is noted apart from that of a field. */
  static final String ARGUMENT = "@";

  private static final String TYPE = "backstitch.type";
  private static final String DIGEST = "backstitch.digest";
  private static final String LIST = "list";

  /** Backstitch keeps a megabyte of a value, and a character is at most three bytes. */
  private static final int MAX_CHARACTERS = 300_000;

  private final Notes notes;

  Values(Notes notes) {
    this.notes = notes;
  }

  JsonNode encode(String field, TypedValue value) {
    boolean isList = isPlainList(value);
    return encodeAs(
        field,
        value,
        isList ? LIST : value.getType().getName(),
        isList ? Json.of(value.getValue()) : plain(value));
  }

  /**
   * Encodes a local variable for comparison. It comes out the same whether or not the engine has
   * deserialized it.
   */
  JsonNode encodeArgument(String field, TypedValue value) {
    return encodeAs(field + ARGUMENT, value, value.getType().getName(), plain(value));
  }

  private JsonNode encodeAs(String field, TypedValue value, String type, JsonNode plain) {
    if (plain != null && !notes.has(Notes.TYPE + field)) {
      notes.put(Notes.TYPE + field, type);
    }
    boolean hasFieldsType = plain != null && type.equals(notes.text(Notes.TYPE + field));
    JsonNode encoded = hasFieldsType ? plain : envelope(value, type, plain);
    if (encoded.isNumber() || encoded.isBoolean()) {
      return encoded;
    }
    String text = encoded.isTextual() ? encoded.textValue() : encoded.toString();
    return text.length() <= MAX_CHARACTERS ? encoded : digest(text);
  }

  private static JsonNode digest(String text) {
    return Json.object().put(DIGEST, "sha256:" + Json.sha256(text));
  }

  /**
   * Returns an event's text. If that is too long for a request, the event's larger values become
   * digests.
   */
  static String shrink(ObjectNode event, int maxCharacters) {
    String text = event.toString();
    if (text.length() <= maxCharacters) {
      return text;
    }
    for (String part : List.of("outputs", "fields", "arguments")) {
      for (Map.Entry<String, JsonNode> field : event.path(part).properties()) {
        String value = field.getValue().toString();
        if (value.length() > 100) {
          field.setValue(digest(value));
        }
      }
    }
    return event.toString();
  }

  /** Is {@link #decode}, but returns null for a digest. */
  TypedValue decodeIfKept(String field, JsonNode json) {
    return json.has(DIGEST) ? null : decode(field, json);
  }

  private static JsonNode plain(TypedValue value) {
    Object raw =
        value instanceof FileValue || value instanceof SerializableValue ? null : value.getValue();
    if (raw instanceof String text) {
      return TextNode.valueOf(text);
    } else if (raw instanceof Date date) {
      return TextNode.valueOf(Instant.ofEpochMilli(date.getTime()).toString());
    } else if (raw instanceof Double number) {
      // JSON has no NaN, no infinity and no negative zero.
      boolean fits = Double.isFinite(number) && !number.equals(-0.0);
      return fits ? Json.of(number) : TextNode.valueOf(number.toString());
    } else if (raw instanceof Number number) {
      return Json.array().numberNode(number.longValue());
    }
    return raw instanceof Boolean truth ? Json.array().booleanNode(truth) : null;
  }

  private static boolean isPlainList(TypedValue value) {
    return value instanceof ObjectValue object
        && object.isDeserialized()
        && JAVA_FORMAT.equals(object.getSerializationDataFormat())
        && object.getValue() instanceof ArrayList<?> list
        && list.getClass() == ArrayList.class
        && list.stream()
            .allMatch(e -> e instanceof String || e instanceof Integer || e instanceof Boolean);
  }

  private static JsonNode envelope(TypedValue value, String type, JsonNode plain) {
    ObjectNode envelope = Json.object().put(TYPE, type);
    if (plain != null) {
      return envelope.set("value", plain);
    }
    if (value instanceof SerializableValue serializable) {
      envelope.put("value", serializable.getValueSerialized());
    } else if (value instanceof FileValue file && file.getValue() != null) {
      try (InputStream content = file.getValue()) {
        envelope.put("value", Base64.getEncoder().encodeToString(content.readAllBytes()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    } else if (value.getValue() instanceof byte[] bytes) {
      envelope.put("value", Base64.getEncoder().encodeToString(bytes));
    }
    Map<String, Object> info = new TreeMap<>(value.getType().getValueInfo(value));
    info.values().removeIf(Objects::isNull);
    return info.isEmpty() ? envelope : envelope.set("info", Json.of(info));
  }

  TypedValue decode(String field, JsonNode json) {
    if (json.has(DIGEST)) {
      throw new ProcessEngineException(
          "Backstitch has only a digest of the variable " + field + ".");
    }
    if (!json.has(TYPE)) {
      return decodePlain(Objects.toString(notes.text(Notes.TYPE + field), ""), json);
    }
    String name = json.get(TYPE).asText();
    JsonNode value = json.path("value");
    ValueType type =
        Context.getProcessEngineConfiguration().getValueTypeResolver().typeForName(name);
    Map<String, Object> info = new HashMap<>();
    json.path("info")
        .properties()
        .forEach(entry -> info.put(entry.getKey(), natural(entry.getValue())));
    if (type instanceof SerializableValueType serializable) {
      return serializable.createValueFromSerialized(value.textValue(), info);
    } else if (!value.isTextual() && !value.isMissingNode() && !value.isNull()) {
      return decodePlain(name, value);
    } else if (type == null) {
      throw new ProcessEngineException(
          "The engine has no type " + name + " for the variable " + field + ".");
    } else if (type == ValueType.BYTES || type == ValueType.FILE) {
      byte[] bytes = value.isTextual() ? Base64.getDecoder().decode(value.textValue()) : null;
      return type.createValue(bytes, info);
    }
    return value.isTextual() ? decodePlain(name, value) : type.createValue(null, info);
  }

  /**
   * A person may have given a value of another kind than the field had. That keeps its own kind.
   */
  private static TypedValue decodePlain(String type, JsonNode json) {
    try {
      return switch (type) {
        case "integer" -> Variables.integerValue(new BigDecimal(json.asText()).intValueExact());
        case "long" -> Variables.longValue(new BigDecimal(json.asText()).longValueExact());
        case "short" -> Variables.shortValue(new BigDecimal(json.asText()).shortValueExact());
        case "double" -> Variables.doubleValue(Double.valueOf(json.asText()));
        case "date" ->
            Variables.dateValue(Date.from(OffsetDateTime.parse(json.asText()).toInstant()));
        default -> untyped(json);
      };
    } catch (ArithmeticException | NumberFormatException | DateTimeException e) {
      return untyped(json);
    }
  }

  private static TypedValue untyped(JsonNode json) {
    return json.isContainerNode()
        ? Variables.objectValue(natural(json)).serializationDataFormat(JAVA_FORMAT).create()
        : Variables.untypedValue(natural(json));
  }

  private static Object natural(JsonNode json) {
    if (json.isArray()) {
      List<Object> list = new ArrayList<>();
      json.forEach(element -> list.add(natural(element)));
      return list;
    } else if (json.isObject()) {
      Map<String, Object> map = new LinkedHashMap<>();
      json.properties().forEach(entry -> map.put(entry.getKey(), natural(entry.getValue())));
      return map;
    } else if (json.isIntegralNumber() && json.canConvertToInt()) {
      return json.intValue();
    } else if (json.isIntegralNumber() && json.canConvertToLong()) {
      return json.longValue();
    } else if (json.isNumber()) {
      return json.doubleValue();
    }
    return json.isBoolean() ? json.booleanValue() : json.textValue();
  }
}
