package dev.erebus.internal.record;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A class with as much of its generics as its declaration and Flink reveal. */
final class JavaType {
  static final JavaType OBJECT = of(Object.class);

  private final Class<?> raw;

  /** The type arguments, or an array's component type; empty when they are not known. */
  private final List<JavaType> arguments;

  /** What Flink says of the fields, by name. It may know more than their declarations, or less. */
  private final Map<String, JavaType> fieldHints;

  JavaType(Class<?> raw, List<JavaType> arguments, Map<String, JavaType> fieldHints) {
    this.raw = raw;
    this.arguments = arguments;
    this.fieldHints = fieldHints;
  }

  static JavaType of(Class<?> raw, JavaType... arguments) {
    return new JavaType(raw, List.of(arguments), Map.of());
  }

  /** As class files spell it. */
  static String binaryName(Class<?> type) {
    return type.getName().replace('.', '/');
  }

  /**
   * Goes by the end of a name, for libraries that Erebus does not depend on, and that get shaded.
   */
  static boolean descendsFrom(Class<?> type, String nameEnding) {
    return type != null
        && (type.getName().endsWith(nameEnding)
            || descendsFrom(type.getSuperclass(), nameEnding)
            || Arrays.stream(type.getInterfaces())
                .anyMatch(inherited -> descendsFrom(inherited, nameEnding)));
  }

  /** In order. */
  Map<String, JavaType> fieldHints() {
    return fieldHints;
  }

  Class<?> raw() {
    return raw;
  }

  boolean hasFieldHints() {
    return !fieldHints.isEmpty();
  }

  /** The type argument at an index, or its bound if unknown. An array has one: its component. */
  JavaType argument(int index) {
    if (index < arguments.size()) {
      return arguments.get(index);
    }
    return of(raw.isArray() ? raw.getComponentType() : erasure(raw.getTypeParameters()[index]));
  }

  /** The type of a field that this class declares or inherits. */
  JavaType typeOf(Field field) {
    JavaType declared = as(field.getDeclaringClass()).resolve(field.getGenericType());
    JavaType hint = fieldHints.get(field.getName());
    return hint == null ? declared : declared.refine(hint);
  }

  /** This type seen as one of its superclasses or interfaces. */
  JavaType as(Class<?> ancestor) {
    if (raw == ancestor) {
      return this;
    }
    List<Type> parents = new ArrayList<>(Arrays.asList(raw.getGenericInterfaces()));
    if (raw.getGenericSuperclass() != null) {
      parents.add(0, raw.getGenericSuperclass());
    }
    for (Type parent : parents) {
      if (ancestor.isAssignableFrom(erasure(parent))) {
        return resolve(parent).as(ancestor);
      }
    }
    return of(ancestor);
  }

  /** Whether both are the same class with the same arguments. */
  boolean isSameAs(JavaType other) {
    if (raw != other.raw) {
      return false;
    }
    for (int i = 0; i < Math.max(arguments.size(), other.arguments.size()); i++) {
      if (!argument(i).isSameAs(other.argument(i))) {
        return false;
      }
    }
    return true;
  }

  /** Binds the variables of a type that is written inside this class. */
  JavaType resolve(Type type) {
    if (type instanceof ParameterizedType) {
      Type[] written = ((ParameterizedType) type).getActualTypeArguments();
      return of(erasure(type), Arrays.stream(written).map(this::resolve).toArray(JavaType[]::new));
    }
    if (type instanceof GenericArrayType) {
      JavaType component = resolve(((GenericArrayType) type).getGenericComponentType());
      return of(arrayOf(component.raw), component);
    }
    if (type instanceof WildcardType) {
      return resolve(((WildcardType) type).getUpperBounds()[0]);
    }
    int parameter = Arrays.<Type>asList(raw.getTypeParameters()).indexOf(type);
    return parameter >= 0 ? argument(parameter) : of(erasure(type));
  }

  /** Combines two descriptions of one value, taking the more specific of each part. */
  private JavaType refine(JavaType hint) {
    if (raw != hint.raw) {
      return raw.isAssignableFrom(hint.raw) ? hint : this;
    }
    List<JavaType> refined = new ArrayList<>();
    for (int i = 0; i < Math.max(arguments.size(), hint.arguments.size()); i++) {
      refined.add(argument(i).refine(hint.argument(i)));
    }
    return new JavaType(raw, refined, hint.hasFieldHints() ? hint.fieldHints : fieldHints);
  }

  private static Class<?> erasure(Type type) {
    if (type instanceof ParameterizedType) {
      return erasure(((ParameterizedType) type).getRawType());
    }
    if (type instanceof TypeVariable) {
      return erasure(((TypeVariable<?>) type).getBounds()[0]);
    }
    return (Class<?>) type;
  }

  private static Class<?> arrayOf(Class<?> component) {
    return Array.newInstance(component, 0).getClass();
  }
}
