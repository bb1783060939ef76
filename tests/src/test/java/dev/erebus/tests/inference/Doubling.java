package dev.erebus.tests.inference;

/** A subclass in a file of its own, which no function of a job mentions. */
public class Doubling extends SurroundingsTest.Crate {
  @Override
  public int getSize() {
    return 2 * size;
  }
}
