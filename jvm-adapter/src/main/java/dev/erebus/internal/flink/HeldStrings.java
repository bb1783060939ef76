package dev.erebus.internal.flink;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.runtime.execution.Environment;

/**
 * The strings that an operator's functions hold, and the job's parameters. Any may be a credential,
 * and an exception's message may quote it.
 */
final class HeldStrings {
  private static final String HIDDEN = "***";
  private static final int MAX_OBJECTS = 10_000;

  /** A shorter one would be found by chance. */
  private static final int LEAST_CHARS = 4;

  private static final Pattern PLACE = Pattern.compile("(?i).*(topic|table|path)s?(_?name)?");

  /** A URL's user and password, and the value of a setting that is named like a secret. */
  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "(?i)(://)[^/\\s]+(?=@)|((?:password|passwd|pwd|secret|token|credentials?|signature"
              + "|(?:api|access|account)[-_.]?key)\\\\?\"?\\s*[=:]\\s*|(?:bearer|basic)\\s+)"
              + "(?:\"[^\"]*\"|'[^']*'|[^\\s&;,]+)");

  private final List<String> strings = new ArrayList<>();
  private final List<Object> reached = new ArrayList<>();
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  HeldStrings(List<Object> functions, Environment task) {
    reach("", task.getExecutionConfig().getGlobalJobParameters().toMap());
    functions.forEach(function -> reach("", function));
    for (int at = 0; at < reached.size(); at++) {
      try {
        lookInto(reached.get(at));
      } catch (IllegalAccessException | RuntimeException | LinkageError closedOrChanging) {
        // The other objects may still be read.
      }
    }
    strings.sort(Comparator.comparing(String::length).reversed());
  }

  /** The message without any of them, and without whatever else reads like a credential. */
  String hiddenIn(String message) {
    String text = message;
    for (String held : strings) {
      text = text.replace(held, HIDDEN);
    }
    return CREDENTIAL.matcher(text).replaceAll("$1$2" + HIDDEN);
  }

  private void reach(String name, Object value) {
    if (value instanceof String || value instanceof char[]) {
      String text = value instanceof String ? (String) value : new String((char[]) value);
      if (text.length() >= LEAST_CHARS && !PLACE.matcher(name).matches()) {
        strings.add(text);
      }
    } else if (value != null
        && !(value instanceof RuntimeContext || value instanceof ClassLoader)
        && reached.size() < MAX_OBJECTS
        && seen.add(value)) {
      reached.add(value);
    }
  }

  private void lookInto(Object holder) throws IllegalAccessException {
    boolean isJdks = holder.getClass().getName().startsWith("java.");
    if (isJdks && holder instanceof Map) {
      ((Map<?, ?>) holder)
          .entrySet().stream()
              .limit(MAX_OBJECTS)
              .forEach(
                  entry ->
                      reach(
                          entry.getKey() instanceof String ? (String) entry.getKey() : "",
                          entry.getValue()));
    } else if (isJdks && holder instanceof Collection) {
      ((Collection<?>) holder).stream().limit(MAX_OBJECTS).forEach(item -> reach("", item));
    } else if (holder instanceof Object[]) {
      for (Object item : (Object[]) holder) {
        reach("", item);
      }
    }
    Class<?> type = holder.getClass();
    for (; type != null && !type.getModule().isNamed(); type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        field.setAccessible(true);
        reach(field.getName(), field.get(holder));
      }
    }
  }
}
