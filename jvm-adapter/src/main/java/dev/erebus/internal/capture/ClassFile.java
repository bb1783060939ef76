package dev.erebus.internal.capture;

import dev.erebus.internal.bridge.Input;
import dev.erebus.internal.bridge.NativePlanning;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * The names in a class file. The bytecode crate reads them, and its {@code References} has each.
 */
final class ClassFile {
  final String name;
  final List<String> parents;
  final List<String> classes;
  final List<String> owners;
  final List<String> words;
  final List<String> working;

  /** Closes the stream. */
  ClassFile(InputStream file) throws IOException {
    byte[] references;
    try (file) {
      references = NativePlanning.references(file.readAllBytes());
    }
    if (references == null) {
      throw new IOException("it is not a class file");
    }
    Input in = new Input(references);
    name = in.nextText();
    parents = in.nextTexts();
    classes = in.nextTexts();
    owners = in.nextTexts();
    words = in.nextTexts();
    working = in.nextTexts();
  }
}
