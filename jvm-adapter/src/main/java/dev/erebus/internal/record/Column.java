package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;

/**
 * The buffers for the values of one shape. Slots are written in order and each exactly once, unless
 * they are rewound. Text and elements go where the offsets say the previous slot's ended, so there
 * is no write position to restore when a value is abandoned.
 */
interface Column {
  /**
   * A handle {@code (source, int slot) void} that writes a value, or throws if it cannot.
   *
   * @param source a primitive class, or {@code Object} for anything that may be null
   */
  MethodHandle writer(Class<?> source);

  void writeNull(int slot);

  /** Writes the value of a slot of {@code held}, a holding writer's column of the same shape. */
  void copy(Column held, int heldSlot, int slot);

  /** Whether two slots of a holding writer's column have the same value. */
  boolean isSame(int slot, int other);

  /** Makes room for this many slots in all. */
  void reserve(int slots);

  /** Forgets a slot, whether or not it was finished, and all after it. */
  void rewind(int slot);
}
