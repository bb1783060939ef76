package dev.erebus.internal.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.internal.capture.CodeSearch;
import java.io.File;
import java.lang.reflect.Field;
import java.net.URI;
import java.net.URL;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.runtime.execution.Environment;
import org.jspecify.annotations.Nullable;

/**
 * The strings that came to a task's code from outside it: what its functions hold, and the classes
 * on a stack and those of the user's that they use; the job's parameters, and what the JVM was
 * started with. Any may be a credential, and an exception's message may quote it.
 */
final class HeldStrings {
  private static final int MAX_OBJECTS = 10_000;

  /** A shorter one would be found by chance. */
  private static final int LEAST_CHARS = 4;

  private static final String JVM_PROPERTY = "(java|jdk|sun|os|user|file|native)\\..*";
  private static final Pattern TOPIC = Pattern.compile("(?i).*(topic|table)s?(_?name)?");
  private static final Pattern PATH = Pattern.compile("(?i).*paths?(_?name)?");
  private static final Pattern ON_A_FILE_SYSTEM =
      Pattern.compile("(file|hdfs|s3.?|gs|oss|abfss?):.*");
  private static final Pattern USER_AND_PASSWORD = Pattern.compile("[^:/\\s]+:(?!//|\\d+$)(\\S+)");

  /** Longer bytes are data, and no key. */
  private static final int MOST_BYTES = 4096;

  private final String message;
  private final Set<Map<String, String>> quoted = new HashSet<>();

  /** A client keeps its topic under other names too, and it is shown all the same. */
  private final Set<String> places = new HashSet<>();

  private final Deque<Object> reached = new ArrayDeque<>();
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  private HeldStrings(String message) {
    this.message = message;
  }

  /**
   * Those that the message quotes, as the engine's {@code Held} reads them.
   *
   * @param classes those on the stack
   * @param isOwn tells the user's own classes by name
   */
  static List<Map<String, String>> within(
      String message,
      List<Object> functions,
      List<String> classes,
      Predicate<String> isOwn,
      Environment task) {
    HeldStrings held = new HeldStrings(message);
    held.reachSettings(task);
    functions.forEach(function -> held.reach("", function));
    ClassLoader loader = task.getUserCodeClassLoader().asClassLoader();
    Stream.concat(classes.stream(), CodeSearch.classesFrom(classes, loader, isOwn).stream())
        .distinct()
        .filter(Functions::isUsersClass)
        .forEach(name -> held.reachStatics(name, loader));
    held.lookIntoReached();
    held.quoted.removeIf(string -> held.places.contains(string.get("text")));
    return List.copyOf(held.quoted);
  }

  private void reachSettings(Environment task) {
    reach("", task.getExecutionConfig().getGlobalJobParameters().toMap());
    System.getenv().forEach(this::reach);
    for (String name : System.getProperties().stringPropertyNames()) {
      reach(name, name.matches(JVM_PROPERTY) ? null : System.getProperty(name));
    }
  }

  private void lookIntoReached() {
    while (!reached.isEmpty()) {
      try {
        lookInto(reached.remove());
      } catch (IllegalAccessException | RuntimeException | LinkageError closedOrChanging) {
        // The other objects may still be read.
      }
    }
  }

  private void reachStatics(String className, ClassLoader loader) {
    try {
      Class<?> type = Class.forName(className, false, loader);
      if (!type.getModule().isNamed()) {
        Statics.forEach(type, this::reach);
      }
    } catch (ReflectiveOperationException | LinkageError generatedOrBroken) {
      // Such a class holds nothing.
    }
  }

  private void reach(String name, @Nullable Object value) {
    if (value instanceof String || value instanceof URI || value instanceof URL) {
      note(name, value.toString());
    } else if (value instanceof char[]) {
      note(name, new String((char[]) value));
    } else if (value instanceof byte[]) {
      byte[] bytes = (byte[]) value;
      note(name, bytes.length > MOST_BYTES ? "" : new String(bytes, UTF_8));
    } else if (value instanceof Optional) {
      reach(name, ((Optional<?>) value).orElse(null));
    } else if (value != null
        && !(value instanceof RuntimeContext || value instanceof ClassLoader)
        && seen.size() < MAX_OBJECTS
        && seen.add(value)) {
      reached.add(value);
    }
  }

  private void note(String name, String text) {
    Matcher login = USER_AND_PASSWORD.matcher(text);
    for (String part : login.matches() ? List.of(text, login.group(1)) : List.of(text)) {
      if (part.length() < LEAST_CHARS || !message.contains(part)) {
        continue;
      }
      if (isPlace(name, text)) {
        places.add(part);
      } else {
        quoted.add(isLiteral(text) ? Map.of("text", part, "constant", name) : Map.of("text", part));
      }
    }
  }

  /** Whether it names a topic, a table or a file. The path of an address may be a credential. */
  private static boolean isPlace(String name, String text) {
    if (!PATH.matcher(name).matches()) {
      return TOPIC.matcher(name).matches();
    }
    File folder = new File(text).getAbsoluteFile().getParentFile();
    return ON_A_FILE_SYSTEM.matcher(text).matches() || folder != null && folder.isDirectory();
  }

  /** The JVM keeps one object for each literal. What was read, built or shipped is another. */
  private static boolean isLiteral(String text) {
    return new String(text.toCharArray()).intern() == text;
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
    } else if (holder instanceof AtomicReference) {
      reach("", ((AtomicReference<?>) holder).get());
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
