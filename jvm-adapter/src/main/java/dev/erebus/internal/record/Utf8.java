package dev.erebus.internal.record;

import java.nio.ByteBuffer;

/** Encodes standard UTF-8 without allocating. A lone surrogate becomes U+FFFD. */
final class Utf8 {
  private static final int REPLACEMENT = 0xfffd;

  private Utf8() {}

  static int length(String text) {
    int bytes = 0;
    int i = 0;
    while (i < text.length()) {
      int codePoint = text.codePointAt(i);
      bytes += length(codePoint);
      i += Character.charCount(codePoint);
    }
    return bytes;
  }

  static int length(int codePoint) {
    if (codePoint < 0x800) {
      return codePoint < 0x80 ? 1 : 2;
    }
    return codePoint < 0x10000 ? 3 : 4;
  }

  /** Writes a byte a character and returns true, or stops at the first that is not ASCII. */
  static boolean putIfAscii(String text, ByteBuffer out, int position) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c >= 0x80) {
        return false;
      }
      out.put(position + i, (byte) c);
    }
    return true;
  }

  static void put(String text, ByteBuffer out, int position) {
    int next = position;
    int i = 0;
    while (i < text.length()) {
      int codePoint = text.codePointAt(i);
      next += put(codePoint, out, next);
      i += Character.charCount(codePoint);
    }
  }

  /** Returns the number of bytes written. */
  static int put(int codePoint, ByteBuffer out, int position) {
    int length = length(codePoint);
    if (length == 1) {
      out.put(position, (byte) codePoint);
      return 1;
    }
    boolean surrogate =
        codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE;
    int bits = surrogate ? REPLACEMENT : codePoint;
    for (int i = length - 1; i > 0; i--) {
      out.put(position + i, (byte) (0x80 | (bits & 0x3f)));
      bits >>>= 6;
    }
    // The first byte starts with as many ones as the sequence has bytes.
    out.put(position, (byte) ((0xff00 >>> length) | bits));
    return length;
  }
}
