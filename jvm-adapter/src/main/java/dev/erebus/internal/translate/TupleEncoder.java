package dev.erebus.internal.translate;

import static dev.erebus.internal.record.ReadableFields.isFromJdk;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.internal.record.RecordTypes;
import dev.erebus.internal.translate.ValueType.Kind;
import java.lang.reflect.Array;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads an object by an input's schema, into the bytes that {@code translation/wire.rs} takes. */
public final class TupleEncoder {
  private static final byte NULL = 0;
  private static final byte UNKNOWN = 1;
  private static final byte AS_JSON = 2;
  private static final byte PRESENT = 3;

  private ByteBuffer bytes = ByteBuffer.allocate(128);

  private TupleEncoder() {}

  /**
   * Encodes a tuple for the engine. Throws {@link IllegalArgumentException} if the object does not
   * fit the type.
   */
  public static byte[] encode(ValueType type, Object tuple) {
    TupleEncoder encoder = new TupleEncoder();
    if (isBareValue(type, tuple)) {
      encoder.value(type.parts.get(0), tuple);
    } else {
      encoder.fields(type, Objects.requireNonNull(tuple, "tuple"));
    }
    return encoder.bytes.array();
  }

  /** Whether the tuple is itself the attribute {@code value}, rather than the holder of it. */
  private static boolean isBareValue(ValueType type, Object tuple) {
    if (type.parts.size() != 1 || !type.parts.get(0).name.equals("value")) {
      return false;
    }
    if (tuple instanceof Map) {
      Kind kind = type.parts.get(0).kind;
      Object inner = entry((Map<?, ?>) tuple, "value");
      boolean isHolder = kind == Kind.MAP ? inner instanceof Map : inner != null;
      boolean holdsNull = inner == null && ((Map<?, ?>) tuple).keySet().equals(Set.of("value"));
      return (kind == Kind.MAP || kind == Kind.OBJECT) && !isHolder && !holdsNull;
    }
    return tuple == null
        || tuple instanceof Enum
        || isFromJdk(tuple.getClass())
        || RecordTypes.reader(tuple.getClass(), "value")
            .filter(reader -> orUnknown(() -> reader.apply(tuple)) != RecordTypes.ABSENT)
            .isEmpty();
  }

  private void fields(ValueType type, Object owner) {
    if (RecordTypes.isJson(owner)) {
      fields(type, RecordTypes.fieldsOfJson(owner));
      return;
    }
    if (owner instanceof Map) {
      type.parts.forEach(field -> value(field, entry((Map<?, ?>) owner, field.name)));
      return;
    }
    List<UnaryOperator<Object>> getters = type.gettersOf(owner.getClass());
    for (int i = 0; i < getters.size(); i++) {
      UnaryOperator<Object> getter = getters.get(i);
      Object field = orUnknown(() -> getter.apply(owner));
      if (field == RecordTypes.ABSENT) {
        throw type.parts.get(i).absentFrom(owner.getClass());
      }
      value(type.parts.get(i), field);
    }
  }

  private void value(ValueType type, Object given) {
    Object value = orUnknown(() -> RecordTypes.plain(given));
    if (type.kind == Kind.UNREAD || value == RecordTypes.UNKNOWN) {
      room(1).put(UNKNOWN);
    } else if (value == null) {
      room(1).put(NULL);
    } else if (type.kind == Kind.JSON || RecordTypes.isJson(value)) {
      text(AS_JSON, orUnknown(() -> RecordTypes.json(value)));
    } else if (type.kind == Kind.OBJECT) {
      room(1).put(PRESENT);
      fields(type, value);
    } else if (type.kind == Kind.LIST && value.getClass().isArray()) {
      elements(type, value);
    } else if (type.kind == Kind.LIST && value instanceof Collection) {
      elements(type, orUnknown(() -> ((Collection<?>) value).toArray()));
    } else if (type.kind == Kind.MAP && value instanceof Map) {
      elements(type, orUnknown(() -> keysAndValues((Map<?, ?>) value)));
    } else {
      scalar(type, value);
    }
  }

  /** The array holds a list's elements, or a map's keys and values in turn. */
  private void elements(ValueType type, Object array) {
    if (array == RecordTypes.UNKNOWN) {
      value(type, array);
      return;
    }
    int length = Array.getLength(array);
    present(Integer.BYTES).putInt(length / type.parts.size());
    for (int i = 0; i < length; i++) {
      value(type.parts.get(i % type.parts.size()), Array.get(array, i));
    }
  }

  private void scalar(ValueType type, Object value) {
    if (type.kind == Kind.BOOLEAN && value instanceof Boolean) {
      present(1).put((byte) ((Boolean) value ? 1 : 0));
    } else if (type.kind == Kind.INT && isWhole(value, Integer.SIZE)) {
      present(Integer.BYTES).putInt(((Number) value).intValue());
    } else if (type.kind == Kind.LONG && isWhole(value, Long.SIZE)) {
      present(Long.BYTES).putLong(((Number) value).longValue());
    } else if (type.kind == Kind.FLOAT && value instanceof Number) {
      present(Float.BYTES).putFloat(((Number) value).floatValue());
    } else if (type.kind == Kind.DOUBLE && value instanceof Number) {
      present(Double.BYTES).putDouble(((Number) value).doubleValue());
    } else if (type.kind == Kind.STRING
        && (value instanceof String || value instanceof Character)) {
      text(PRESENT, value.toString());
    } else if (type.kind.isExact() && (value instanceof String || value instanceof Number)) {
      text(PRESENT, value.toString());
    } else if (type.kind.isExact()) {
      text(
          PRESENT,
          RecordTypes.millisOf(value, type.kind.spelling())
              .orElseThrow(() -> type.mismatch(value)));
    } else {
      throw type.mismatch(value);
    }
  }

  /** {@code given} is a string, or unknown. */
  private void text(byte form, Object given) {
    String text = given.toString();
    // Half a surrogate pair has no UTF-8 form, and a stand-in for it could compare wrongly.
    if (given == RecordTypes.UNKNOWN || !UTF_8.newEncoder().canEncode(text)) {
      room(1).put(UNKNOWN);
      return;
    }
    byte[] utf8 = text.getBytes(UTF_8);
    room(1 + Integer.BYTES + utf8.length).put(form).putInt(utf8.length).put(utf8);
  }

  private static boolean isWhole(Object value, int bits) {
    if (value instanceof Long) {
      return bits == Long.SIZE || (Long) value == ((Long) value).intValue();
    }
    if (value instanceof BigInteger) {
      return ((BigInteger) value).bitLength() < bits;
    }
    if (value instanceof Double || value instanceof Float) {
      double real = ((Number) value).doubleValue();
      return real == (bits == Long.SIZE ? (long) real : (int) real) && Math.abs(real) < 0x1p53;
    }
    return value instanceof Integer || value instanceof Short || value instanceof Byte;
  }

  private static Object entry(Map<?, ?> map, String name) {
    return orUnknown(() -> map.containsKey(name) ? map.get(name) : looseEntry(map, name));
  }

  /** As people also write it: in another case, or flattened into keys such as {@code pos.lane}. */
  private static @Nullable Object looseEntry(Map<?, ?> map, String name) {
    Map<String, Object> parts = new HashMap<>();
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      String key = String.valueOf(entry.getKey());
      if (key.equalsIgnoreCase(name)) {
        return entry.getValue();
      }
      if (key.regionMatches(true, 0, name + ".", 0, name.length() + 1)) {
        parts.put(key.substring(name.length() + 1), entry.getValue());
      }
    }
    return parts.isEmpty() ? null : parts;
  }

  private static Object[] keysAndValues(Map<?, ?> map) {
    return map.entrySet().stream()
        .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
        .toArray();
  }

  /** A collection can be lazy, or be changed by another thread. */
  private static Object orUnknown(Supplier<@Nullable Object> read) {
    try {
      return read.get();
    } catch (RuntimeException e) {
      return RecordTypes.UNKNOWN;
    }
  }

  private ByteBuffer present(int size) {
    return room(1 + size).put(PRESENT);
  }

  private ByteBuffer room(int size) {
    if (bytes.remaining() < size) {
      bytes = ByteBuffer.allocate(2 * bytes.capacity() + size).put(bytes.flip());
    }
    return bytes;
  }
}
