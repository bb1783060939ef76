package dev.erebus.internal.flink;

import dev.erebus.internal.runtime.Failures;
import dev.erebus.internal.runtime.Watch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.runtime.execution.Environment;

/** An exception, with the operator that threw it and the tuple that it had in hand. */
final class Throw {
  private static final int MAX_CAUSES = 32;
  private static final int MAX_MESSAGE_CHARS = 500;

  /** What Flink puts round an exception on its way up. */
  private static final String[] WRAPPERS = {
    "ExceptionInChainedOperatorException", "TimerException", "AsynchronousException"
  };

  final int side;
  final Object tuple;
  final long timestamp;

  private final Throwable thrown;
  private final long thrownAt = System.currentTimeMillis();

  /** More than one if there is no telling which of them it was. */
  private final List<ChainedOperator> throwers;

  private Throw(
      Throwable thrown, List<ChainedOperator> throwers, int side, Object tuple, long timestamp) {
    this.thrown = thrown;
    this.throwers = throwers;
    this.side = side;
    this.tuple = tuple;
    this.timestamp = timestamp;
  }

  /** For one from a source, a timer, a checkpoint or an operator's start: its stack tells whose. */
  static Throw withNoTuple(Throwable thrown, List<ChainedOperator> chain) {
    List<ChainedOperator> throwers =
        frames(thrown)
            .map(frame -> running(frame.getClassName(), chain))
            .filter(found -> !found.isEmpty())
            .findFirst()
            .orElse(chain);
    return new Throw(thrown, throwers, Failures.NO_SIDE, null, Long.MIN_VALUE);
  }

  /** For one that came out of {@code operator} as it worked on a tuple. */
  static Throw on(
      Throwable thrown,
      List<ChainedOperator> chain,
      ChainedOperator operator,
      int side,
      Object tuple,
      long timestamp) {
    // The tuple moved the watermark, which fired a timer further on.
    if (frames(thrown).anyMatch(frame -> frame.getMethodName().equals("processWatermark"))) {
      return withNoTuple(thrown, chain);
    }
    return operator.takesTagged
        ? new Throw(
            thrown,
            List.of(operator),
            TaggedUnions.side(tuple),
            TaggedUnions.value(tuple),
            timestamp)
        : new Throw(thrown, List.of(operator), side, tuple, timestamp);
  }

  private static List<ChainedOperator> running(String className, List<ChainedOperator> chain) {
    return chain.stream().filter(one -> one.runs(className)).collect(Collectors.toList());
  }

  private static List<Object> functionsOf(List<ChainedOperator> operators) {
    return operators.stream().flatMap(one -> one.functions.stream()).collect(Collectors.toList());
  }

  Watch watch() {
    return throwers.get(0).watch;
  }

  /** Whether {@code later} is this exception, or was caused by it. */
  boolean led(Throwable later) {
    return causes(later).stream().anyMatch(cause -> cause == thrown);
  }

  /** As the engine's {@code Failure} reads it. */
  Map<String, Object> describe(List<ChainedOperator> chain, Environment task) {
    HeldStrings held = new HeldStrings(functionsOf(throwers), task);
    List<Throwable> causes = causes(thrown);
    Throwable root = causes.get(causes.size() - 1);
    Throwable outermost =
        causes.stream().filter(one -> !Reflection.isFlinks(one, WRAPPERS)).findFirst().orElse(root);
    Map<String, Object> json = new HashMap<>();
    json.put(
        "operators",
        throwers.stream().map(one -> one.watch.operator()).sorted().collect(Collectors.toList()));
    json.put("thrown_at", thrownAt);
    json.put(
        "exceptions",
        Stream.of(outermost, root)
            .distinct()
            .map(one -> describe(one, held))
            .collect(Collectors.toList()));
    json.put("location", location(functionsOf(chain)));
    return json;
  }

  private static Map<String, Object> describe(Throwable thrown, HeldStrings held) {
    Map<String, Object> json = new HashMap<>(Map.of("class", thrown.getClass().getName()));
    if (thrown.getMessage() != null) {
      int[] kept = held.hiddenIn(thrown.getMessage()).codePoints().toArray();
      String message = new String(kept, 0, Math.min(kept.length, MAX_MESSAGE_CHARS));
      json.put("message", kept.length > MAX_MESSAGE_CHARS ? message + "..." : message);
    }
    return json;
  }

  /** The innermost line in a package like those of the user's functions. Null if there is none. */
  private String location(List<Object> functions) {
    Set<String> owners =
        functions.stream()
            .filter(Functions::isUsers)
            .map(function -> ownerOf(function.getClass().getName()))
            .collect(Collectors.toSet());
    return frames(thrown)
        .filter(frame -> frame.getFileName() != null && frame.getLineNumber() > 0)
        .filter(frame -> Functions.isUsersClass(frame.getClassName()))
        .filter(frame -> !frame.getClassName().startsWith("dev.erebus.internal."))
        .filter(frame -> owners.contains(ownerOf(frame.getClassName())))
        .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
        .findFirst()
        .orElse(null);
  }

  /** The first two parts of its package, such as {@code com.example}. */
  private static String ownerOf(String className) {
    String[] parts = className.split("\\.");
    return String.join(".", Arrays.copyOf(parts, Math.min(parts.length - 1, 2)));
  }

  /** From the root cause outwards, each as far as the input of the operator that it was in. */
  private static Stream<StackTraceElement> frames(Throwable thrown) {
    List<Throwable> causes = causes(thrown);
    Collections.reverse(causes);
    String guard = TaskFailures.Guard.class.getName();
    return causes.stream()
        .flatMap(
            cause ->
                Stream.of(cause.getStackTrace())
                    .takeWhile(frame -> !frame.getClassName().equals(guard)));
  }

  /** Itself first. */
  private static List<Throwable> causes(Throwable thrown) {
    List<Throwable> causes = new ArrayList<>();
    for (Throwable at = thrown; at != null && causes.size() < MAX_CAUSES; at = at.getCause()) {
      causes.add(at);
    }
    return causes;
  }
}
