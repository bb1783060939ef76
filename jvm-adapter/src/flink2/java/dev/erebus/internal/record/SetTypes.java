package dev.erebus.internal.record;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.SetTypeInfo;

/** Reads the type information of a set, which only Flink 2 has. */
final class SetTypes {
  private SetTypes() {}

  static TypeInformation<?> elementOf(TypeInformation<?> set) {
    return ((SetTypeInfo<?>) set).getElementTypeInfo();
  }
}
