package dev.erebus.internal.record;

import java.io.Serializable;
import java.util.Map;
import java.util.Set;

/** The type of a value, as far as it is recorded. Immutable. */
interface Shape extends Serializable {
  /** This type as it appears in {@link TupleShape#schema()}. */
  Object schema();

  /** How Java code sees it, as the bytecode crate's {@code Shape} reads it. */
  Map<String, Object> inJava();

  /** The bits that one value takes in its column, not counting text or elements. */
  int slotBits();

  /** Adds this type's buffers to the layout, in the order in which they are read. */
  Column newColumn(Layout layout);

  /** Returns this type, found at {@code path}, with the attributes at {@code paths} redacted. */
  default Shape redact(String path, Set<String> paths, SecretKeys keys) {
    return this;
  }
}
