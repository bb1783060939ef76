package dev.erebus.internal.record;

/** How much of a type or a tuple is recorded. What lies past a limit is reported as unknown. */
final class Limits {
  /** A top-level attribute is at depth 1; each object, list or map adds a level for its content. */
  static final int DEPTH = 8;

  /** Fields of a type, counted over all levels. */
  static final int ATTRIBUTES = 2_000;

  /** One string, as Java counts. In the limits below, a character counts as one byte. */
  static final int STRING_CHARS = 64 << 10;

  /** List elements and map entries in one top-level attribute of one tuple, over all levels. */
  static final int ATTRIBUTE_ELEMENTS = 10_000;

  /** Variable-length data (text and elements) in one top-level attribute of one tuple. */
  static final int ATTRIBUTE_BYTES = 512 << 10;

  /** Variable-length data in one tuple, so that many large attributes cannot add up. */
  static final int TUPLE_BYTES = 1 << 20;

  static final int BATCH_ROWS = 2048;

  /** A batch's fixed-size buffers take this much at most; wide tuples get fewer rows to fit it. */
  static final int BATCH_FIXED_BYTES = 512 << 10;

  /**
   * It is also full at this much variable-length data, so that its copies stay in the processor's
   * cache.
   */
  static final int BATCH_VARIABLE_BYTES = 192 << 10;

  /** How much a writer's buffers may have grown in all and still be kept for the next batch. */
  static final int RETAINED_BYTES = 4 << 20;

  private Limits() {}
}
