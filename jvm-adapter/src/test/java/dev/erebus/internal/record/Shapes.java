package dev.erebus.internal.record;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;

/** Short ways to make the shapes that tests need. */
final class Shapes {
  private Shapes() {}

  /** With whatever type information Flink would extract. */
  static TupleShape of(Class<?> type) {
    return TupleShape.of(TypeInformation.of(type));
  }

  /** With no help from Flink. */
  static TupleShape generic(Class<?> type) {
    return TupleShape.of(Types.GENERIC(type));
  }

  /** The attributes of a type, counted over all levels. */
  static int countAttributes(Object type) {
    if (type instanceof Map<?, ?> fields) {
      return fields.size() + fields.values().stream().mapToInt(Shapes::countAttributes).sum();
    }
    return type instanceof List<?> parts
        ? parts.stream().mapToInt(Shapes::countAttributes).sum()
        : 0;
  }

  static TypeInformation<?> tuple(int arity, TypeInformation<?> field) {
    return Types.TUPLE(Collections.nCopies(arity, field).toArray(new TypeInformation<?>[0]));
  }
}
