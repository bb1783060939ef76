package dev.erebus.internal.capture;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** The start of a class file: its constant pool, and what the class extends and implements. */
final class ClassFile {
  /** Every name and literal in it. */
  final Set<String> texts = new HashSet<>();

  /** Every class that it refers to, also one of which it has only a constant. */
  final List<String> classes = new ArrayList<>();

  /** The classes whose fields and methods it uses. */
  final List<String> owners = new ArrayList<>();

  /** Its superclass and its interfaces. */
  final List<String> parents = new ArrayList<>();

  final String name;

  /** Closes the stream. The tags are those of section 4.4 of the JVM's specification. */
  ClassFile(InputStream file) throws IOException {
    try (DataInputStream in = new DataInputStream(new BufferedInputStream(file))) {
      in.readLong();
      int count = in.readUnsignedShort();
      String[] utf8 = new String[count];
      int[] classNames = new int[count];
      List<Integer> used = new ArrayList<>();
      for (int at = 1; at < count; at++) {
        int tag = in.readUnsignedByte();
        if (tag == 1) {
          utf8[at] = in.readUTF();
          texts.add(utf8[at]);
        } else if (tag == 7) {
          classNames[at] = in.readUnsignedShort();
        } else if (tag >= 9 && tag <= 11) {
          used.add(in.readInt() >>> 16);
        } else if (tag == 5 || tag == 6) {
          in.readLong();
          at++;
        } else {
          in.readFully(new byte[tag == 15 ? 3 : Set.of(8, 16, 19, 20).contains(tag) ? 2 : 4]);
        }
      }
      IntStream.of(classNames)
          .mapToObj(at -> utf8[at])
          .filter(Objects::nonNull)
          .forEach(classes::add);
      used.stream().map(at -> utf8[classNames[at]]).filter(Objects::nonNull).forEach(owners::add);

      in.readUnsignedShort(); // Its access flags.
      name = utf8[classNames[in.readUnsignedShort()]];
      parents.add(utf8[classNames[in.readUnsignedShort()]]);
      for (int left = in.readUnsignedShort(); left > 0; left--) {
        parents.add(utf8[classNames[in.readUnsignedShort()]]);
      }
      parents.removeIf(Objects::isNull);
    } catch (IndexOutOfBoundsException e) {
      throw new IOException("it is no class file", e);
    }
  }
}
