package dev.erebus.internal.capture;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.lang.invoke.SerializedLambda;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Lists the code that comes with an object: the class of every object that it holds, and the body
 * of every lambda. Flink ships a function by serialising it, so doing the same finds them all.
 */
public final class HeldCode extends ObjectOutputStream {
  private final Set<String> classes = new LinkedHashSet<>();
  private final Set<String> described = new LinkedHashSet<>();
  private final Set<Map<String, Object>> lambdas = new LinkedHashSet<>();

  private long objectsLeft;

  private HeldCode(long mostObjects) throws IOException {
    super(OutputStream.nullOutputStream());
    objectsLeft = mostObjects;
    enableReplaceObject(true);
  }

  /** As the bytecode crate's {@code Holdings} reads it; null if it cannot be serialised. */
  public static @Nullable Map<String, Object> of(Object holder) {
    try (HeldCode found = new HeldCode(Long.MAX_VALUE)) {
      found.writeObject(holder);
      return Map.of(
          "classes",
              found.classes.stream()
                  .map(name -> name.replace('.', '/'))
                  .collect(Collectors.toList()),
          "lambdas", List.copyOf(found.lambdas));
    } catch (IOException e) {
      return null;
    }
  }

  /**
   * The classes of those objects with their superclasses, and those that have the lambdas' bodies.
   *
   * @throws IOException if it holds more objects than that, or cannot be serialised
   */
  static Set<String> classesOf(Object holder, int mostObjects) throws IOException {
    try (HeldCode found = new HeldCode(mostObjects)) {
      found.writeObject(holder);
      found.lambdas.forEach(lambda -> found.described.add(String.valueOf(lambda.get("owner"))));
      return found.described;
    }
  }

  @Override
  protected void annotateClass(Class<?> type) {
    described.add(type.getName().replace('.', '/'));
  }

  @Override
  protected @Nullable Object replaceObject(Object object) throws IOException {
    if (--objectsLeft < 0) {
      throw new IOException("it holds too much to look through");
    }
    // These fill in new tuples, and are no part of what the job does with one.
    if (object instanceof TypeSerializer || object instanceof TypeInformation) {
      return null;
    }
    if (object instanceof SerializedLambda) {
      SerializedLambda lambda = (SerializedLambda) object;
      lambdas.add(
          Map.of(
              "kind", lambda.getImplMethodKind(),
              "owner", lambda.getImplClass(),
              "name", lambda.getImplMethodName(),
              "descriptor", lambda.getImplMethodSignature()));
    } else {
      classes.add(object.getClass().getName());
    }
    return object;
  }
}
