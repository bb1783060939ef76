package dev.erebus.internal.bridge;

import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes the JSON that Java gives the engine, so that the jar needs no library. */
public final class Json {
  private Json() {}

  /** Takes maps, collections, strings, whole numbers, booleans and null. */
  public static String of(Object value) {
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

  /** Appends a string in quotes. */
  public static StringBuilder quote(String text, StringBuilder quoted) {
    quoted.append('"');
    for (char c : text.toCharArray()) {
      if (c < ' ' || c == '"' || c == '\\') {
        quoted.append(String.format("\\u%04x", (int) c));
      } else {
        quoted.append(c);
      }
    }
    return quoted.append('"');
  }
}
