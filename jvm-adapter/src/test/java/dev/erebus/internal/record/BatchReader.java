package dev.erebus.internal.record;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Decodes a batch as the native side does, from the schema, the row count and the buffers alone,
 * and checks the layout's rules on the way. Objects and maps become maps; arrays become lists.
 */
final class BatchReader {
  enum Marker {
    /** The row's bit is set in the attribute's unknown bitmap. */
    UNKNOWN,
    /** The schema says that the value has no buffers. */
    UNREAD
  }

  private final Iterator<byte[]> bitmaps;
  private final Iterator<int[]> ints;
  private final Iterator<long[]> longs;
  private final Iterator<char[]> texts;

  private BatchReader(BatchWriter writer) {
    Buffers buffers = writer.buffers();
    this.bitmaps = Arrays.asList(buffers.bitmaps).iterator();
    this.ints = List.of(buffers.ints).iterator();
    this.longs = List.of(buffers.longs).iterator();
    this.texts = List.of(buffers.texts).iterator();
  }

  /** All of a writer's arrays, with null for a bitmap that is left out. */
  static List<Object> arrays(BatchWriter writer) {
    Buffers buffers = writer.buffers();
    return Stream.<Object[]>of(buffers.bitmaps, buffers.ints, buffers.longs, buffers.texts)
        .flatMap(Arrays::stream)
        .toList();
  }

  /** The bytes of those arrays. */
  static int capacity(BatchWriter writer) {
    Map<Class<?>, Integer> widths =
        Map.of(byte[].class, 1, char[].class, 2, int[].class, 4, long[].class, 8);
    return arrays(writer).stream()
        .mapToInt(it -> it == null ? 0 : Array.getLength(it) * widths.get(it.getClass()))
        .sum();
  }

  static List<Map<String, Object>> read(TupleShape shape, BatchWriter writer) {
    return new BatchReader(writer).rows(shape.schema(), writer.rows());
  }

  /** Writes the tuples as one batch and reads them back. */
  static List<Map<String, Object>> roundTrip(TupleShape shape, Object... tuples) {
    BatchWriter writer = new BatchWriter(shape);
    for (Object tuple : tuples) {
      writer.append(tuple, 0);
    }
    return read(shape, writer);
  }

  /** The same, for tuples that are a bare value. */
  static List<Object> roundTripValues(TupleShape shape, Object... tuples) {
    return roundTrip(shape, tuples).stream().map(row -> row.get("value")).toList();
  }

  /** An ordered map that allows nulls. */
  static Map<String, Object> map(Object... namesAndValues) {
    Map<String, Object> map = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      map.put((String) namesAndValues[i], namesAndValues[i + 1]);
    }
    return map;
  }

  /** A list that allows nulls. */
  static List<Object> list(Object... values) {
    return Arrays.asList(values);
  }

  private List<Map<String, Object>> rows(Map<String, Object> schema, int count) {
    longs(count);
    List<Map<String, Object>> rows = IntStream.range(0, count).mapToObj(i -> map()).toList();
    schema.forEach(
        (name, type) -> {
          if (isUnread(type)) {
            return;
          }
          ByteBuffer unknown = bitmap(count, 0);
          List<Object> values = node(type, count);
          for (int i = 0; i < count; i++) {
            require(!bit(unknown, i) || values.get(i) == null, "an unknown value is null");
            rows.get(i).put(name, bit(unknown, i) ? Marker.UNKNOWN : values.get(i));
          }
        });
    assertThat(bitmaps).isExhausted();
    assertThat(ints).isExhausted();
    assertThat(longs).isExhausted();
    assertThat(texts).isExhausted();
    return rows;
  }

  private List<Object> node(Object type, int count) {
    if (isUnread(type)) {
      return Collections.nCopies(count, Marker.UNREAD);
    }
    ByteBuffer validity = bitmap(count, 0xff);
    IntFunction<Object> value;
    if (type instanceof Map<?, ?> fields) {
      value = object(fields, validity, count);
    } else if (List.of(List.of("string", "json"), List.of("json", "json")).contains(type)) {
      value = leaf("json", validity, count);
    } else if (type instanceof List<?> children) {
      value = repeated(children, offsets(validity, count));
    } else {
      value = leaf((String) type, validity, count);
    }
    return IntStream.range(0, count)
        .mapToObj(i -> bit(validity, i) ? value.apply(i) : null)
        .toList();
  }

  private IntFunction<Object> object(Map<?, ?> fields, ByteBuffer validity, int count) {
    List<Map<String, Object>> objects = IntStream.range(0, count).mapToObj(i -> map()).toList();
    fields.forEach(
        (name, type) -> {
          if (isUnread(type)) {
            return;
          }
          List<Object> values = node(type, count);
          for (int i = 0; i < count; i++) {
            require(bit(validity, i) || values.get(i) == null, "a null object's fields are null");
            objects.get(i).put((String) name, values.get(i));
          }
        });
    return objects::get;
  }

  private IntFunction<Object> repeated(List<?> children, int[] offsets) {
    int total = offsets[offsets.length - 1];
    List<Object> first = node(children.get(0), total);
    if (children.size() == 1) {
      return i -> new ArrayList<>(first.subList(offsets[i], offsets[i + 1]));
    }
    List<Object> second = node(children.get(1), total);
    return i -> {
      Map<Object, Object> map = new LinkedHashMap<>();
      for (int entry = offsets[i]; entry < offsets[i + 1]; entry++) {
        map.put(first.get(entry), second.get(entry));
      }
      return map;
    };
  }

  private IntFunction<Object> leaf(String type, ByteBuffer validity, int count) {
    return switch (type.startsWith("enum(") ? "string" : type) {
      case "boolean" -> {
        ByteBuffer values = ByteBuffer.wrap(bitmaps.next());
        yield i -> bit(values, i);
      }
      case "int" -> ints(count)::get;
      case "long" -> longs(count)::get;
      case "float" -> {
        IntBuffer bits = ints(count);
        yield i -> Float.intBitsToFloat(bits.get(i));
      }
      case "double" -> {
        LongBuffer bits = longs(count);
        yield i -> Double.longBitsToDouble(bits.get(i));
      }
      case "string", "json" -> {
        int[] codes = new int[count];
        ints(count).get(codes);
        require(
            IntStream.range(0, count).allMatch(i -> bit(validity, i) || codes[i] == 0),
            "a null has the code 0");
        IntBuffer offsets = ints(IntStream.of(codes).max().orElse(0) + 2);
        char[] text = texts.next();
        yield i ->
            new String(
                text, offsets.get(codes[i]), offsets.get(codes[i] + 1) - offsets.get(codes[i]));
      }
      default -> throw new AssertionError("no such type: " + type);
    };
  }

  private int[] offsets(ByteBuffer validity, int count) {
    int[] offsets = new int[count + 1];
    ints(offsets.length).get(offsets);
    require(offsets[0] == 0, "offsets start at 0");
    for (int i = 0; i < count; i++) {
      require(offsets[i] <= offsets[i + 1], "offsets never decrease");
      require(bit(validity, i) || offsets[i] == offsets[i + 1], "a null is empty");
    }
    return offsets;
  }

  private IntBuffer ints(int count) {
    return IntBuffer.wrap(ints.next(), 0, count);
  }

  private LongBuffer longs(int count) {
    return LongBuffer.wrap(longs.next(), 0, count);
  }

  private ByteBuffer bitmap(int count, int preset) {
    byte[] bits = bitmaps.next();
    if (bits == null) {
      bits = new byte[(count + 7) / 8];
      Arrays.fill(bits, (byte) preset);
    }
    return ByteBuffer.wrap(bits);
  }

  private static boolean bit(ByteBuffer bitmap, int index) {
    return ((bitmap.get(index / 8) >> (index % 8)) & 1) == 1;
  }

  private static boolean isUnread(Object type) {
    return type.equals("unknown") || type.equals("redacted");
  }

  private static void require(boolean holds, String rule) {
    if (!holds) {
      throw new AssertionError("broken rule: " + rule);
    }
  }
}
