package dev.erebus.internal.bridge;

import java.lang.reflect.Field;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes the JSON that Java gives the engine, so that the jar needs no library. */
public final class Json {
  private Json() {}

  /** An object that is written as its class's own fields, with their names in snake case. */
  public interface Fields {}

  /** Takes maps, {@link Fields}, collections, strings, enums, whole numbers, booleans and null. */
  public static String of(Object value) {
    if (value instanceof Fields) {
      return of(fieldsOf(value));
    }
    if (value instanceof Enum) {
      return of(((Enum<?>) value).name().toLowerCase(Locale.ROOT));
    }
    if (value instanceof Map) {
      return ((Map<?, ?>) value)
          .entrySet().stream()
              .map(entry -> of(entry.getKey()) + ":" + of(entry.getValue()))
              .collect(Collectors.joining(",", "{", "}"));
    }
    if (value instanceof Collection) {
      return ((Collection<?>) value)
          .stream().map(Json::of).collect(Collectors.joining(",", "[", "]"));
    }
    return value instanceof String
        ? quote((String) value, new StringBuilder()).toString()
        : String.valueOf(value);
  }

  private static Map<String, Object> fieldsOf(Object value) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (Field field : value.getClass().getDeclaredFields()) {
      if (!field.isSynthetic()) {
        String name = field.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
        try {
          field.setAccessible(true);
          fields.put(name, field.get(value));
        } catch (IllegalAccessException e) {
          throw new IllegalStateException(e);
        }
      }
    }
    return fields;
  }

  /** Appends a string in quotes. */
  public static StringBuilder quote(String text, StringBuilder quoted) {
    quoted.append('"');
    int start = 0;
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      if (c == '"' || c == '\\') {
        quoted.append(text, start, at).append('\\').append(c);
        start = at + 1;
      } else if (c < ' ') {
        quoted
            .append(text, start, at)
            .append("\\u00")
            .append(c >> 4)
            .append(Character.forDigit(c & 15, 16));
        start = at + 1;
      }
    }
    return (start == 0 ? quoted.append(text) : quoted.append(text, start, text.length()))
        .append('"');
  }
}
