package dev.erebus.internal.record;

import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a value of any class as a tape, which says what its JSON would but is several times
 * quicker to write: no text is escaped, and no number is put in digits. rust-core/engine/FORMATS.md
 * has the form, and the engine's {@code tape} reads it. For one thread only.
 */
final class Tape {
  private static final char START = 1;
  private static final int INITIAL_CHARS = 256;

  /** A larger buffer is not kept for the next value, since no cap covers it. */
  private static final int RETAINED_CHARS = 4 << 10;

  /** A tag and the longest number. */
  private static final int MOST_CHARS_OF_NUMBER = 12;

  /** Writes the parts that have no quicker form. */
  private final JsonText json = new JsonText(SecretKeys.NONE);

  private final Map<Class<?>, NodeClass> nodeClasses = new IdentityHashMap<>();
  private final @Nullable Object[] enclosing = new Object[JsonText.DEPTH];
  private final int mostChars;
  private char[] chars = new char[INITIAL_CHARS];
  private int length;

  /** A value whose tape is longer than {@code mostChars} is unreadable. */
  Tape(int mostChars) {
    this.mostChars = mostChars;
  }

  String of(Object value) {
    return of(value, false);
  }

  /** Of a map: a list of each key, and then its value. */
  String ofEntries(Object map) {
    return of(map, true);
  }

  private String of(Object value, boolean isEntries) {
    try {
      length = 0;
      put(START);
      if (isEntries) {
        entries((Map<?, ?>) value);
      } else {
        write(value, 0);
      }
      return new String(chars, 0, length);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw UnreadableValue.INSTANCE;
    } finally {
      Arrays.fill(enclosing, null);
      chars = chars.length > RETAINED_CHARS ? new char[INITIAL_CHARS] : chars;
    }
  }

  private void write(@Nullable Object value, int depth) throws Throwable {
    if (value instanceof String) {
      put('s');
      text((String) value);
    } else if (value instanceof Integer) {
      whole((Integer) value);
    } else if (value instanceof Long) {
      whole((Long) value);
    } else if (value instanceof Double) {
      fraction((Double) value);
    } else if (value instanceof Boolean) {
      put((Boolean) value ? 't' : 'f');
    } else if (value == null) {
      put('n');
    } else {
      writeObject(value, depth);
    }
  }

  private void writeObject(Object value, int depth) throws Throwable {
    NodeClass node = nodeClasses.get(value.getClass());
    if (node == null) {
      node = nodeClasses.computeIfAbsent(value.getClass(), NodeClass::of);
    }
    switch (node.holds) {
      case TEXT:
        write((Object) node.content.invokeExact(value), depth);
        return;
      case WHOLE:
        whole((long) node.content.invokeExact(value));
        return;
      case FRACTION:
        fraction((double) node.content.invokeExact(value));
        return;
      case FLAG:
        put((boolean) node.content.invokeExact(value) ? 't' : 'f');
        return;
      case NULL:
        put('n');
        return;
      default:
        writeComposite(value, node, depth);
    }
  }

  private void writeComposite(Object value, NodeClass node, int depth) throws Throwable {
    if (depth == enclosing.length || isWithinItself(value, depth)) {
      asJson(value, depth);
      return;
    }
    enclosing[depth] = value;
    if (node.holds == NodeClass.Holds.FIELDS) {
      fields((Iterator<?>) (Object) node.content.invokeExact(value), depth + 1);
    } else if (value instanceof Map) {
      fields(((Map<?, ?>) value).entrySet().iterator(), depth + 1);
    } else if (node.holds == NodeClass.Holds.ITEMS || value instanceof Collection) {
      put('[');
      for (Object item : (Iterable<?>) value) {
        write(item, depth + 1);
      }
      put(']');
    } else {
      asJson(value, depth);
    }
  }

  private boolean isWithinItself(Object value, int depth) {
    for (int level = 0; level < depth; level++) {
      if (enclosing[level] == value) {
        return true;
      }
    }
    return false;
  }

  private void fields(Iterator<?> entries, int depth) throws Throwable {
    put('{');
    while (entries.hasNext()) {
      Map.Entry<?, ?> entry = (Map.Entry<?, ?>) entries.next();
      Object key = entry.getKey();
      put('s');
      text(key instanceof String ? (String) key : String.valueOf(key));
      write(entry.getValue(), depth);
    }
    put('}');
  }

  private void entries(Map<?, ?> map) throws Throwable {
    if (map.size() > Limits.ATTRIBUTE_ELEMENTS) {
      throw UnreadableValue.INSTANCE;
    }
    put('[');
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      write(entry.getKey(), 0);
      write(entry.getValue(), 0);
    }
    put(']');
  }

  private void asJson(Object value, int depth) {
    put('j');
    text(json.of(value, Arrays.asList(enclosing).subList(0, depth)));
  }

  private void text(String text) {
    reserve(MOST_CHARS_OF_NUMBER + text.length());
    number(text.length());
    text.getChars(0, text.length(), chars, length);
    length += text.length();
  }

  private void whole(long value) {
    reserve(MOST_CHARS_OF_NUMBER);
    chars[length++] = 'i';
    number(value << 1 ^ value >> 63);
  }

  /** JSON has no form for a double that is not finite. */
  private void fraction(double value) {
    if (!Double.isFinite(value)) {
      asJson(value, 0);
      return;
    }
    reserve(MOST_CHARS_OF_NUMBER);
    chars[length++] = 'd';
    // The bits that are often all zero go last, where they take no room.
    number(Long.reverseBytes(Double.doubleToRawLongBits(value)));
  }

  /** Six bits in each character, the lowest first. Bit 6 says that more follow. */
  private void number(long bits) {
    int at = length;
    long rest = bits;
    for (; rest >>> 6 != 0; rest >>>= 6) {
      chars[at++] = (char) (rest & 63 | 64);
    }
    chars[at] = (char) rest;
    length = at + 1;
  }

  private void put(char tag) {
    reserve(1);
    chars[length++] = tag;
  }

  private void reserve(int more) {
    if (more > chars.length - length) {
      if (more > mostChars + MOST_CHARS_OF_NUMBER - length) {
        throw UnreadableValue.INSTANCE;
      }
      chars = Arrays.copyOf(chars, Math.max(2 * chars.length, length + more));
    }
  }
}
