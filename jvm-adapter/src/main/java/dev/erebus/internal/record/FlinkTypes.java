package dev.erebus.internal.record;

import java.lang.reflect.Field;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.CompositeType;
import org.apache.flink.api.java.typeutils.ListTypeInfo;
import org.apache.flink.api.java.typeutils.MapTypeInfo;
import org.apache.flink.api.java.typeutils.ObjectArrayTypeInfo;
import org.jspecify.annotations.Nullable;

/** Recovers from Flink's type information the generics that erasure took from a class. */
final class FlinkTypes {
  private FlinkTypes() {}

  static JavaType toJavaType(@Nullable TypeInformation<?> info) {
    return convert(info, 0);
  }

  /** Null for a collection whose type information does not tell. */
  private static @Nullable TypeInformation<?> elementOf(TypeInformation<?> info) {
    if (info instanceof ListTypeInfo) {
      return ((ListTypeInfo<?>) info).getElementTypeInfo();
    }
    return info.getClass().getSimpleName().endsWith("SetTypeInfo")
        ? SetTypes.elementOf(info)
        : null;
  }

  private static JavaType convert(@Nullable TypeInformation<?> info, int depth) {
    try {
      if (info == null || info.getTypeClass() == null || depth > Limits.DEPTH) {
        return JavaType.OBJECT;
      }
      Class<?> raw = info.getTypeClass();
      if (info instanceof CompositeType) {
        return composite((CompositeType<?>) info, depth);
      }
      if (info instanceof MapTypeInfo) {
        MapTypeInfo<?, ?> map = (MapTypeInfo<?, ?>) info;
        return JavaType.of(
            Map.class,
            convert(map.getKeyTypeInfo(), depth + 1),
            convert(map.getValueTypeInfo(), depth + 1));
      }
      if (info instanceof ObjectArrayTypeInfo) {
        return JavaType.of(
            raw, convert(((ObjectArrayTypeInfo<?, ?>) info).getComponentInfo(), depth + 1));
      }
      if (Collection.class.isAssignableFrom(raw) && raw.getTypeParameters().length == 1) {
        return JavaType.of(raw, convert(elementOf(info), depth + 1));
      }
      return JavaType.of(raw);
    } catch (RuntimeException | LinkageError e) {
      // Type information can be the user's own code.
      return JavaType.OBJECT;
    }
  }

  private static JavaType composite(CompositeType<?> info, int depth) {
    Map<String, JavaType> fields = new LinkedHashMap<>();
    String[] names = info.getFieldNames();
    for (int i = 0; i < names.length; i++) {
      fields.put(names[i], convert(info.getTypeAt(i), depth + 1));
    }
    Class<?> raw = info.getTypeClass();
    List<JavaType> arguments = new ArrayList<>();
    for (TypeVariable<?> variable : raw.getTypeParameters()) {
      // Flink keeps no type arguments, but a field declared as T tells what T is.
      JavaType argument = JavaType.of(raw).argument(arguments.size());
      for (Field field : raw.getDeclaredFields()) {
        if (field.getGenericType().equals(variable)) {
          argument = fields.getOrDefault(field.getName(), argument);
        }
      }
      arguments.add(argument);
    }
    return new JavaType(raw, arguments, fields);
  }
}
