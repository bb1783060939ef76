package dev.erebus.internal.record;

import static dev.erebus.internal.record.BatchReader.Marker.UNKNOWN;
import static dev.erebus.internal.record.BatchReader.Marker.UNREAD;
import static dev.erebus.internal.record.BatchReader.list;
import static dev.erebus.internal.record.BatchReader.map;
import static dev.erebus.internal.record.BatchReader.roundTrip;
import static dev.erebus.internal.record.BatchReader.roundTripValues;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.DayOfWeek;
import java.util.AbstractCollection;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.junit.jupiter.api.Test;

class BatchWriterTest {
  enum Level {
    LOW {
      @Override
      public String toString() {
        return "not its name";
      }
    }
  }

  record Primitives(boolean z, byte b, short s, int i, long l, float f, double d, char c) {}

  record Boxes(Boolean z, Byte b, Short s, Integer i, Long l, Float f, Double d, Character c) {}

  record PrimitiveArrays(
      boolean[] z, short[] s, int[][] i, long[] l, float[] f, double[] d, char[] c) {}

  record Inner(int number, String text, List<String> tags) {}

  record Outer(Inner inner, List<Inner> inners) {}

  record Binary(List<byte[]> list, Map<String, byte[]> map) {}

  @Test
  void writesPrimitivesAndTheirBoxesAlike() {
    Map<String, Object> expected =
        map(
            "z",
            true,
            "b",
            -1,
            "s",
            -2,
            "i",
            3,
            "l",
            Long.MIN_VALUE,
            "f",
            -0f,
            "d",
            Double.NaN,
            "c",
            "é");
    assertThat(
            roundTrip(
                Shapes.generic(Primitives.class),
                new Primitives(
                    true, (byte) -1, (short) -2, 3, Long.MIN_VALUE, -0f, Double.NaN, 'é')))
        .containsExactly(expected);

    List<Map<String, Object>> boxes =
        roundTrip(
            Shapes.generic(Boxes.class),
            new Boxes(null, null, null, null, null, null, null, null),
            new Boxes(true, (byte) -1, (short) -2, 3, Long.MIN_VALUE, -0f, Double.NaN, 'é'));
    assertThat(boxes.get(0).values()).hasSize(8).containsOnlyNulls();
    assertThat(boxes.get(1)).isEqualTo(expected);
  }

  @Test
  void writesPrimitiveArrays() {
    PrimitiveArrays arrays =
        new PrimitiveArrays(
            new boolean[] {true, false},
            new short[] {-1},
            new int[][] {{1, 2}, null, {}},
            new long[] {4},
            new float[] {5},
            null,
            new char[] {'a', '€', '\ud83d'});
    assertThat(roundTrip(Shapes.generic(PrimitiveArrays.class), arrays))
        .containsExactly(
            map(
                "z", list(true, false),
                "s", list(-1),
                "i", list(list(1, 2), null, list()),
                "l", list(4L),
                "f", list(5f),
                "d", null,
                "c", list("a", "€", "\ud83d")));
  }

  @Test
  void writesBareValues() {
    assertThat(roundTripValues(Shapes.of(Long.class), 1L, null)).containsExactly(1L, null);
    assertThat(roundTripValues(Shapes.of(Level.class), Level.LOW)).containsExactly("LOW");
    assertThat(
            roundTripValues(
                Shapes.of(DayOfWeek[].class), (Object) new DayOfWeek[] {null, DayOfWeek.MONDAY}))
        .containsExactly(list(null, "MONDAY"));
    assertThat(
            roundTripValues(
                TupleShape.of(Types.LIST(Types.INT)),
                List.of(1, 2),
                Set.of(3),
                new ArrayDeque<>(List.of(4, 5))))
        .containsExactly(list(1, 2), list(3), list(4, 5));
    assertThat(
            roundTripValues(
                TupleShape.of(Types.MAP(Types.STRING, Types.INT)), map("a", null, null, 2), map()))
        .containsExactly(map("a", null, null, 2), map());
  }

  @Test
  void writesStandardUtf8() {
    String boundaries = "\u007f\u0080\u07ff\u0800\uffff" + Character.toString(0x10ffff);
    assertThat(
            roundTripValues(
                Shapes.of(String.class),
                "",
                "a\0b",
                "ok 😀",
                boundaries,
                "\ud83d",
                "\ude00\ud83dx"))
        .containsExactly("", "a\0b", "ok 😀", boundaries, "\ud83d", "\ude00\ud83dx");
  }

  @Test
  void aRepeatedStringIsStoredOnceUnlessItsValueWasAbandoned() {
    TupleShape shape = TupleShape.of(Types.LIST(Types.STRING));
    BatchWriter writer = new BatchWriter(shape);
    for (Object tuple :
        list(list("red", new String("red")), list("gone", 1), list("blue", "gone"))) {
      writer.append(tuple, 0);
    }
    assertThat(BatchReader.read(shape, writer))
        .map(row -> row.get("value"))
        .containsExactly(list("red", "red"), UNKNOWN, list("blue", "gone"));
    assertThat(new String(writer.buffers().texts[0]).trim()).isEqualTo("redbluegone");
  }

  @Test
  void timestampsComeFirst() {
    BatchWriter writer = new BatchWriter(Shapes.of(Integer.class));
    writer.append(1, Long.MIN_VALUE);
    writer.append(null, 42);
    assertThat(writer.rows()).isEqualTo(2);
    assertThat(writer.buffers().longs[0]).startsWith(Long.MIN_VALUE, 42);
  }

  @Test
  void nullsKeepTheirSlotsAtEveryLevel() {
    Inner inner = new Inner(1, "a", List.of("b"));
    Map<String, Object> seen = map("number", 1, "text", "a", "tags", list("b"));
    assertThat(
            roundTrip(
                Shapes.generic(Outer.class),
                null,
                new Outer(null, Stream.of(null, inner).toList()),
                new Outer(new Inner(2, null, null), null),
                new Outer(inner, List.of(inner))))
        .containsExactly(
            map("inner", null, "inners", null),
            map("inner", null, "inners", list(null, seen)),
            map("inner", map("number", 2, "text", null, "tags", null), "inners", null),
            map("inner", seen, "inners", list(seen)));
  }

  @Test
  void unknownElementsAreCountedButHaveNoBuffers() {
    assertThat(
            roundTrip(
                Shapes.generic(Binary.class),
                new Binary(List.of(new byte[1], new byte[2]), Map.of("k", new byte[1]))))
        .containsExactly(map("list", list(UNREAD, UNREAD), "map", map("k", UNREAD)));
  }

  @Test
  void aWrongClassIsUnknown() {
    assertThat(
            roundTrip(
                TupleShape.of(Types.TUPLE(Types.LONG, Types.TUPLE(Types.INT, Types.INT))),
                "not a tuple",
                Tuple2.of(1, Tuple2.of(2, 3)),
                Tuple2.of(1L, "not a pair"),
                Tuple2.of(1L, Tuple2.of(null, "not an int"))))
        .containsExactly(
            map("f0", UNKNOWN, "f1", UNKNOWN),
            map("f0", UNKNOWN, "f1", map("f0", 2, "f1", 3)),
            map("f0", 1L, "f1", UNKNOWN),
            map("f0", 1L, "f1", UNKNOWN));
  }

  @Test
  void anIterableThatIsNoCollectionIsNotIterated() {
    Iterator<Integer> once = List.of(1).iterator();
    Iterable<Integer> iterable = () -> once;
    assertThat(roundTripValues(TupleShape.of(Types.LIST(Types.INT)), iterable))
        .containsExactly(UNKNOWN);
    assertThat(once).hasNext();
  }

  @Test
  void aCollectionThatMisbehavesIsRolledBack() {
    Stream<String> changing =
        Stream.concat(
            Stream.of(null, "abandoned", null),
            Stream.generate(
                () -> {
                  throw new ConcurrentModificationException();
                }));
    Stream<String> broken =
        Stream.generate(
            () -> {
              throw new StackOverflowError();
            });
    assertThat(
            roundTripValues(
                TupleShape.of(Types.LIST(Types.STRING)),
                list("a", null),
                claiming(5, changing),
                claiming(1, broken),
                claiming(2, Stream.of("too few")),
                claiming(1, Stream.generate(() -> "endless")),
                claiming(-1, Stream.of()),
                list("b", "c", "d")))
        .containsExactly(
            list("a", null), UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, list("b", "c", "d"));
  }

  @Test
  void clearLeavesNoTraceAndKeepsTheBuffers() {
    TupleShape shape = TupleShape.of(Types.TUPLE(Types.BOOLEAN, Types.LIST(Types.STRING)));
    BatchWriter writer = new BatchWriter(shape);
    writer.append(Tuple2.of(true, list(null, "x".repeat(1000))), 0);
    writer.append(null, 0);
    writer.append("not a tuple", 0);
    List<Object> before = BatchReader.arrays(writer);

    writer.clear();
    assertThat(BatchReader.read(shape, writer)).isEmpty();
    for (int i = 0; i < 3; i++) {
      writer.append(Tuple2.of(false, list("a")), 0);
    }
    assertThat(BatchReader.read(shape, writer))
        .hasSize(3)
        .containsOnly(map("f0", false, "f1", list("a")));
    assertThat(writer.buffers()).isSameAs(writer.buffers());
    assertThat(BatchReader.arrays(writer))
        .filteredOn(Objects::nonNull)
        .hasSize(6)
        .allMatch(before::contains);
  }

  private static Collection<String> claiming(int size, Stream<String> elements) {
    return new AbstractCollection<>() {
      @Override
      public Iterator<String> iterator() {
        return elements.iterator();
      }

      @Override
      public int size() {
        return size;
      }
    };
  }
}
