package dev.erebus.internal.flink;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.runtime.execution.Environment;

/**
 * The strings that came to a task's code from outside it: what its functions and the classes on a
 * stack hold, the job's parameters, and what the JVM was started with. Any may be a credential, and
 * an exception's message may quote it.
 */
final class HeldStrings {
  private static final int MAX_OBJECTS = 10_000;

  /** A shorter one would be found by chance. */
  private static final int LEAST_CHARS = 4;

  private static final String JVM_PROPERTY = "(java|jdk|sun|os|user|file|native)\\..*";
  private static final Pattern PLACE = Pattern.compile("(?i).*(topic|table|path)s?(_?name)?");

  private final List<String> strings = new ArrayList<>();
  private final List<Object> reached = new ArrayList<>();
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  HeldStrings(List<Object> functions, List<String> classes, Environment task) {
    reach("", task.getExecutionConfig().getGlobalJobParameters().toMap());
    System.getenv().forEach(this::reach);
    for (String name : System.getProperties().stringPropertyNames()) {
      reach(name, name.matches(JVM_PROPERTY) ? null : System.getProperty(name));
    }
    functions.forEach(function -> reach("", function));
    ClassLoader loader = task.getUserCodeClassLoader().asClassLoader();
    classes.stream()
        .distinct()
        .filter(Functions::isUsersClass)
        .forEach(name -> reachStatics(name, loader));
    for (int at = 0; at < reached.size(); at++) {
      try {
        lookInto(reached.get(at));
      } catch (IllegalAccessException | RuntimeException | LinkageError closedOrChanging) {
        // The other objects may still be read.
      }
    }
  }

  List<String> within(String message) {
    return strings.stream().filter(message::contains).distinct().collect(Collectors.toList());
  }

  private void reachStatics(String className, ClassLoader loader) {
    try {
      Class<?> type = Class.forName(className, false, loader);
      for (Field field : type.getModule().isNamed() ? new Field[0] : type.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers())) {
          field.setAccessible(true);
          reach(field.getName(), field.get(null));
        }
      }
    } catch (ReflectiveOperationException | LinkageError generatedOrBroken) {
      // Such a class holds nothing.
    }
  }

  private void reach(String name, Object value) {
    if (value instanceof String
        || value instanceof char[]
        || value instanceof URI
        || value instanceof URL) {
      String text = value instanceof char[] ? new String((char[]) value) : value.toString();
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
