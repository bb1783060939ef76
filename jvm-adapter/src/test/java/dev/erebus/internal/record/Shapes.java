package dev.erebus.internal.record;

import java.util.Collections;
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

  static TypeInformation<?> tuple(int arity, TypeInformation<?> field) {
    return Types.TUPLE(Collections.nCopies(arity, field).toArray(new TypeInformation<?>[0]));
  }
}
