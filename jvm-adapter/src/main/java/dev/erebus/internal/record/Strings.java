package dev.erebus.internal.record;

/** Where a column of text keeps the string of each slot. */
interface Strings {
  /** A slot that is NULL is given the empty string. */
  void set(int slot, String value);

  void reserve(int slots);

  /** Forgets the strings of this slot and later ones. */
  void rewind(int slot);
}
