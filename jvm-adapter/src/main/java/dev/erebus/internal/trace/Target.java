package dev.erebus.internal.trace;

import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** A user's function: where its code is, and what that works on. */
final class Target {
  private static final Set<String> FACES =
      Set.of(
          "AllWindowFunction",
          "BroadcastProcessFunction",
          "CoFlatMapFunction",
          "CoGroupFunction",
          "CoMapFunction",
          "CoProcessFunction",
          "DeserializationSchema",
          "FilterFunction",
          "FlatMapFunction",
          "IterativeCondition",
          "KafkaDeserializationSchema",
          "KafkaRecordDeserializationSchema",
          "KeyedBroadcastProcessFunction",
          "KeyedCoProcessFunction",
          "KeyedProcessFunction",
          "PatternFlatSelectFunction",
          "PatternProcessFunction",
          "ProcessAllWindowFunction",
          "ProcessFunction",
          "ProcessWindowFunction",
          "TimedOutPartialMatchHandler",
          "Trigger",
          "WindowFunction");

  final Object function;

  /** Null unless it is a lambda. */
  final @Nullable SerializedLambda lambda;

  /** Its class, or the class that a lambda was written in. That has been initialised. */
  final Class<?> host;

  /** The exact class of the object that its method is called on; null if there is none. */
  final @Nullable Class<?> self;

  /** Flink's types for functions that it is of. */
  final Set<Class<?>> faces = new LinkedHashSet<>();

  /** By the name of each of its fields that holds an output tag, the tag's id. */
  final Map<String, String> tags = new TreeMap<>();

  Target(Object function) throws ReflectiveOperationException {
    this.function = function;
    Class<?> type = function.getClass();
    if (type.isSynthetic() && type.getName().contains("$$Lambda")) {
      Method describe = type.getDeclaredMethod("writeReplace");
      describe.setAccessible(true);
      lambda = (SerializedLambda) describe.invoke(function);
      host =
          Class.forName(lambda.getCapturingClass().replace('/', '.'), false, type.getClassLoader());
      boolean isBound =
          lambda.getCapturedArgCount() > 0
              && lambda.getImplMethodKind() != MethodHandleInfo.REF_invokeStatic
              && lambda.getImplMethodKind() != MethodHandleInfo.REF_newInvokeSpecial;
      self = isBound ? lambda.getCapturedArg(0).getClass() : null;
    } else {
      lambda = null;
      self = type;
      host = type;
      readTags();
    }
    addFaces(type);
    if (faces.isEmpty()) {
      throw new Refusal("functions of its kind are not traced");
    }
    if (!seesErebus()) {
      throw new Refusal("its class loader does not see this copy of Erebus");
    }
  }

  private boolean seesErebus() {
    try {
      return Class.forName(Trace.class.getName(), false, host.getClassLoader()) == Trace.class;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  private void addFaces(@Nullable Class<?> type) {
    if (type != null) {
      if (FACES.stream()
          .anyMatch(
              name ->
                  type.getName()
                      .matches(
                          "org\\.apache\\.flink\\.(api|cep|streaming|connector)\\.(.*\\.)?"
                              + name))) {
        faces.add(type);
      } else {
        Stream.of(type.getInterfaces()).forEach(this::addFaces);
        addFaces(type.getSuperclass());
      }
    }
  }

  private void readTags() throws IllegalAccessException {
    for (Class<?> type = host; !type.getModule().isNamed(); type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (OutputTag.class.isAssignableFrom(field.getType())
            && Modifier.isFinal(field.getModifiers())) {
          field.setAccessible(true);
          OutputTag<?> tag = (OutputTag<?>) field.get(function);
          if (tag != null) {
            tags.putIfAbsent(field.getName(), tag.getId());
          }
        }
      }
    }
  }

  /** What its twins take before the arguments of a call: itself, or what the lambda captured. */
  List<Object> captured() {
    SerializedLambda own = lambda;
    return own == null
        ? List.of(function)
        : IntStream.range(0, own.getCapturedArgCount())
            .mapToObj(own::getCapturedArg)
            .collect(Collectors.toList());
  }
}
