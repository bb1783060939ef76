package dev.erebus.tests.inference;

/** A subclass in a file of its own, where inference cannot find it. */
public class Doubling extends MappingsTest.Plain {
  @Override
  int size() {
    return 2 * size;
  }
}
