package dev.erebus.internal.record;

import dev.erebus.internal.bridge.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Writes any value as JSON, by its class at the time. For one thread only. */
final class JsonText {
  /** What lies within this many other values is written as unknown. */
  static final int DEPTH = 2 * Limits.DEPTH;

  /** The engine's spelling of a value that could be anything. */
  private static final String UNKNOWN = "{\"$unknown\":true}";

  private final StringBuilder text = new StringBuilder();
  private final List<Object> enclosing = new ArrayList<>();
  private final Map<Class<?>, UnaryOperator<Object>> views = new HashMap<>();

  private final SecretKeys blanked;

  /** What is under one of these keys is written as unknown. */
  JsonText(SecretKeys blanked) {
    this.blanked = blanked;
  }

  String of(Object value) {
    return of(value, List.of());
  }

  /** For a value that lies within others, the outermost first. */
  String of(Object value, List<?> outer) {
    text.setLength(0);
    enclosing.clear();
    enclosing.addAll(outer);
    write(value);
    return text.toString();
  }

  private void write(Object value) {
    if (text.length() > Limits.STRING_CHARS) {
      throw UnreadableValue.INSTANCE;
    }
    if (value == null || value instanceof Boolean || isFinite(value)) {
      text.append(value);
    } else if (value instanceof String && showsSecret(value)) {
      text.append(UNKNOWN);
    } else if (value instanceof Views.Text && showsSecret(value)) {
      write(((Views.Text) value).opened());
    } else if (value instanceof String || value instanceof Character) {
      Json.quote(value.toString(), text);
    } else if (value instanceof Views.Text || value instanceof Views.Exact) {
      text.append(value);
    } else if (value == Views.UNKNOWN
        || enclosing.size() >= DEPTH
        || enclosing.stream().anyMatch(outer -> outer == value)) {
      text.append(UNKNOWN);
    } else {
      enclosing.add(value);
      writeComposite(value);
      enclosing.remove(enclosing.size() - 1);
    }
  }

  private void writeComposite(Object value) {
    String joint = "";
    if (value instanceof Map) {
      text.append('{');
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        Object key = entry.getKey();
        if (!blanked.isEmpty() && key != null && !isPlain(key)) {
          // Its toString may give a redacted field.
          throw UnreadableValue.INSTANCE;
        }
        Json.quote(String.valueOf(key), text.append(joint));
        text.append(':');
        write(blanked.includes(String.valueOf(key)) ? Views.UNKNOWN : entry.getValue());
        joint = ",";
      }
      text.append('}');
    } else if (value instanceof Collection) {
      text.append('[');
      for (Object item : (Collection<?>) value) {
        text.append(joint);
        write(item);
        joint = ",";
      }
      text.append(']');
    } else {
      write(views.computeIfAbsent(value.getClass(), Views::of).apply(value));
    }
  }

  private boolean showsSecret(Object value) {
    return !blanked.isEmpty() && blanked.areQuotedIn(value.toString());
  }

  private boolean isPlain(Object key) {
    return (key instanceof CharSequence || key instanceof Number || key instanceof Enum)
        && !showsSecret(key);
  }

  private static boolean isFinite(Object value) {
    boolean isWhole =
        value instanceof Integer
            || value instanceof Long
            || value instanceof Short
            || value instanceof Byte;
    return isWhole
        || (value instanceof Double || value instanceof Float)
            && Double.isFinite(((Number) value).doubleValue());
  }
}
