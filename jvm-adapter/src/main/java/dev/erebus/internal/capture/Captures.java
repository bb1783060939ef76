package dev.erebus.internal.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.internal.bridge.Json;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Hands the analysis of a job's functions what it asks for: class files, and the values that the
 * functions hold. It runs none of their code, and initialises no class.
 */
public final class Captures {
  private static final int CLASS_FILE = -1;
  private static final int PACKAGES = -2;

  /** It is asked for with a line of words, and then a line for each package. */
  private static final int OUTLINES = -3;

  private static final int LANGUAGE = -4;

  private static final int MAX_ITEMS = 256;
  private static final int MAX_TEXT_CHARS = 1024;
  private static final int MAX_DEPTH = 4;
  private static final int MAX_CLASS_BYTES = 4 << 20;

  /**
   * The JDK's collections that compare by {@code equals}. A wrapper could hide one that does not.
   */
  private static final Pattern PLAIN_COLLECTION =
      Pattern.compile(
          "java\\.util\\.(ArrayList|LinkedList|(Linked)?Hash(Set|Map)|RegularEnumSet|Arrays\\$ArrayList|ImmutableCollections\\$.*|Collections\\$(Singleton|Empty).*)");

  private final Set<ClassLoader> loaders = new LinkedHashSet<>();
  private final List<Object> objects = new ArrayList<>();
  private final Map<Object, Integer> ids = new IdentityHashMap<>();

  public Captures() {
    loaders.add(Thread.currentThread().getContextClassLoader());
    loaders.add(Captures.class.getClassLoader());
  }

  /** As the bytecode crate's {@code Captured} reads it. */
  public Map<String, Object> describe(Object value) {
    return describe(value, 0);
  }

  /**
   * Called from Rust. {@code number} is that of an object, whose field {@code owner.name} is asked
   * for, or else one of the negative constants. Null if there is no such thing.
   */
  byte @Nullable [] supply(int number, byte[] name)
      throws IOException, ReflectiveOperationException, URISyntaxException {
    String text = new String(name, UTF_8);
    switch (number) {
      case CLASS_FILE:
        return classFile(text);
      case PACKAGES:
        return json(new ClassPath(loaders).packages());
      case OUTLINES:
        List<String> lines = List.of(text.split("\n", -1));
        Set<String> packages = Set.copyOf(lines.subList(1, lines.size()));
        return json(new ClassPath(loaders).outlines(packages, List.of(lines.get(0).split(" "))));
      case LANGUAGE:
        return json(Locale.getDefault().getLanguage());
      default:
        return json(describe(field(objects.get(number), text)));
    }
  }

  private static byte[] json(Object value) {
    return Json.of(value).getBytes(UTF_8);
  }

  private byte @Nullable [] classFile(String name) throws IOException {
    for (ClassLoader loader : loaders) {
      try (InputStream file = loader == null ? null : loader.getResourceAsStream(name + ".class")) {
        if (file != null) {
          return file.readNBytes(MAX_CLASS_BYTES);
        }
      }
    }
    return null;
  }

  private static Object field(Object holder, String qualified) throws ReflectiveOperationException {
    String[] ownerAndName = qualified.split("\\.");
    for (Class<?> type = holder.getClass(); type != null; type = type.getSuperclass()) {
      if (nameOf(type).equals(ownerAndName[0])) {
        Field field = type.getDeclaredField(ownerAndName[1]);
        field.setAccessible(true);
        return field.get(holder);
      }
    }
    throw new NoSuchFieldException(qualified);
  }

  private Map<String, Object> describe(Object value, int depth) {
    if (value == null) {
      return Map.of("is", "null");
    }
    Class<?> type =
        value instanceof Enum ? ((Enum<?>) value).getDeclaringClass() : value.getClass();
    loaders.add(type.getClassLoader());
    String text = plainText(value);
    if (text != null && text.length() <= MAX_TEXT_CHARS && UTF_8.newEncoder().canEncode(text)) {
      return Map.of("is", "plain", "class", nameOf(type), "text", text);
    }
    if (value instanceof OutputTag) {
      return Map.of("is", "tag", "id", ((OutputTag<?>) value).getId());
    }
    Map<String, Object> composite = depth < MAX_DEPTH ? composite(value, depth + 1) : null;
    if (composite != null) {
      return composite;
    }
    if (ids.putIfAbsent(value, objects.size()) == null) {
      objects.add(value);
    }
    return Map.of("is", "object", "class", nameOf(type), "id", ids.get(value));
  }

  private static @Nullable String plainText(Object value) {
    if (value instanceof Enum) {
      return ((Enum<?>) value).name();
    }
    boolean isBox = MethodType.methodType(value.getClass()).unwrap().returnType().isPrimitive();
    return isBox || value instanceof String ? value.toString() : null;
  }

  private @Nullable Map<String, Object> composite(Object value, int depth) {
    Function<Collection<?>, List<?>> all =
        items -> items.stream().map(item -> describe(item, depth)).collect(Collectors.toList());
    boolean isPlain = PLAIN_COLLECTION.matcher(value.getClass().getName()).matches();
    if (isPlain && value instanceof Collection && ((Collection<?>) value).size() <= MAX_ITEMS) {
      return Map.of(
          "is",
          "items",
          "items",
          all.apply((Collection<?>) value),
          "is_ordered",
          value instanceof List);
    }
    if (isPlain && value instanceof Map && ((Map<?, ?>) value).size() <= MAX_ITEMS) {
      return Map.of(
          "is",
          "entries",
          "keys",
          all.apply(((Map<?, ?>) value).keySet()),
          "values",
          all.apply(((Map<?, ?>) value).values()));
    }
    SerializedLambda lambda = asLambda(value);
    if (lambda == null) {
      return null;
    }
    List<Object> captured =
        IntStream.range(0, lambda.getCapturedArgCount())
            .mapToObj(lambda::getCapturedArg)
            .collect(Collectors.toList());
    return Map.of(
        "is",
        "lambda",
        "interface",
        lambda.getFunctionalInterfaceClass(),
        "method",
        lambda.getFunctionalInterfaceMethodName(),
        "kind",
        lambda.getImplMethodKind(),
        "owner",
        lambda.getImplClass(),
        "name",
        lambda.getImplMethodName(),
        "descriptor",
        lambda.getImplMethodSignature(),
        "captured",
        all.apply(captured));
  }

  private static @Nullable SerializedLambda asLambda(Object value) {
    if (!value.getClass().isSynthetic()) {
      return null;
    }
    try {
      Method replace = value.getClass().getDeclaredMethod("writeReplace");
      replace.setAccessible(true);
      return (SerializedLambda) replace.invoke(value);
    } catch (ReflectiveOperationException | RuntimeException notSerialisable) {
      return null;
    }
  }

  private static String nameOf(Class<?> type) {
    return type.getName().replace('.', '/');
  }
}
