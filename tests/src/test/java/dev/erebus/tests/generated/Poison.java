package dev.erebus.tests.generated;

/** The check by which a generated function fails on one tuple. */
final class Poison {
  static final String EXCEPTION = "IllegalStateException";

  private Poison() {}

  static Item checked(Item item, int poison) {
    if (item.id == poison) {
      throw new IllegalStateException("a poisoned item");
    }
    return item;
  }
}
