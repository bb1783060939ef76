package dev.erebus.internal.record;

import static dev.erebus.internal.record.BatchReader.Marker.UNKNOWN;
import static dev.erebus.internal.record.BatchReader.capacity;
import static dev.erebus.internal.record.BatchReader.list;
import static dev.erebus.internal.record.BatchReader.map;
import static dev.erebus.internal.record.BatchReader.roundTrip;
import static dev.erebus.internal.record.BatchReader.roundTripValues;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.api.java.tuple.Tuple1;
import org.apache.flink.api.java.tuple.Tuple2;
import org.junit.jupiter.api.Test;

class LimitsTest {
  private static final String LONGEST = "x".repeat(Limits.STRING_CHARS);

  @Test
  void nestingStopsAtTheDepthLimit() {
    TypeInformation<?> type = Types.INT;
    Object tuple = 1;
    Object read = 1;
    for (int i = 0; i < Limits.DEPTH; i++) {
      type = Types.TUPLE(type);
      tuple = Tuple1.of(tuple);
      read = map("f0", read);
    }
    assertThat(roundTrip(TupleShape.of(type), tuple).get(0)).isEqualTo(read);

    TupleShape deeper = TupleShape.of(Types.TUPLE(type));
    assertThat(Shapes.countAttributes(deeper.schema())).isEqualTo(Limits.DEPTH);
    assertThat(deeper.schema().toString()).contains("unknown").doesNotContain("int");
  }

  @Test
  void aVeryWideTupleIsCutOffAndGetsFewerRows() {
    TupleShape shape =
        TupleShape.of(Shapes.tuple(4, Shapes.tuple(25, Shapes.tuple(25, Types.LONG))));
    int objects = 4 + 4 * 25;
    assertThat(leaves(shape.schema()).stream().filter("long"::equals))
        .hasSize(Limits.ATTRIBUTES - objects);
    assertThat(leaves(shape.schema())).endsWith("unknown");

    Tuple wide = tuple(4, a -> tuple(25, b -> tuple(25, c -> a * 625L + b * 25 + c)));
    BatchWriter writer = new BatchWriter(shape);
    assertThat(fill(writer, wide)).isBetween(32, 128);
    assertThat(capacity(writer)).isLessThan(2 * Limits.BATCH_FIXED_BYTES);
    List<Object> values = leaves(BatchReader.read(shape, writer).get(writer.rows() - 1));
    assertThat(values).hasSize(Limits.ATTRIBUTES - objects);
    for (int i = 0; i < values.size(); i++) {
      assertThat(values.get(i)).isEqualTo((long) i);
    }
  }

  @Test
  void aStringIsLimitedInCharacters() {
    String accented = "é".repeat(Limits.STRING_CHARS);
    assertThat(
            roundTripValues(
                Shapes.of(String.class), LONGEST, LONGEST + "x", accented + "x", accented))
        .containsExactly(LONGEST, UNKNOWN, UNKNOWN, accented);
  }

  @Test
  void elementsAreCountedOverAllLevelsOfOneAttribute() {
    TupleShape shape = TupleShape.of(Shapes.tuple(2, Types.LIST(Types.LIST(Types.INT))));
    List<Integer> half = nCopies(Limits.ATTRIBUTE_ELEMENTS / 2 - 1, 7);
    List<Object> atLimit = list(half, half);
    assertThat(
            roundTrip(
                shape, Tuple2.of(list(null, half, half), atLimit), Tuple2.of(atLimit, atLimit)))
        .containsExactly(map("f0", UNKNOWN, "f1", atLimit), map("f0", atLimit, "f1", atLimit));
  }

  @Test
  void anAttributeIsLimitedInBytes() {
    int fitting = Limits.ATTRIBUTE_BYTES / Limits.STRING_CHARS - 1;
    assertThat(
            roundTripValues(
                TupleShape.of(Types.LIST(Types.STRING)),
                nCopies(fitting + 1, LONGEST),
                nCopies(fitting, LONGEST)))
        .containsExactly(UNKNOWN, nCopies(fitting, LONGEST));
  }

  @Test
  void aTupleIsLimitedInBytes() {
    int fitting = Limits.TUPLE_BYTES / Limits.STRING_CHARS;
    TupleShape shape = TupleShape.of(Shapes.tuple(fitting + 1, Types.STRING));
    List<Object> values = leaves(roundTrip(shape, tuple(fitting + 1, i -> LONGEST)).get(0));
    assertThat(values.subList(0, fitting)).containsOnly(LONGEST);
    assertThat(values.get(fitting)).isEqualTo(UNKNOWN);
  }

  @Test
  void aBatchIsFullByRowsOrByBytes() {
    BatchWriter writer = new BatchWriter(Shapes.of(String.class));
    assertThat(fill(writer, "short")).isEqualTo(Limits.BATCH_ROWS);
    writer.clear();
    assertThat(fill(writer, LONGEST)).isEqualTo(Limits.BATCH_VARIABLE_BYTES / Limits.STRING_CHARS);
    assertThat(fill(new BatchWriter(Shapes.of(long[].class)), new long[1000])).isBetween(23, 25);
  }

  @Test
  void abandonedValuesDoNotFillABatch() {
    BatchWriter writer = new BatchWriter(TupleShape.of(Types.LIST(Types.STRING)));
    assertThat(fill(writer, list("x".repeat(1000), 1))).isEqualTo(Limits.BATCH_ROWS);
  }

  @Test
  void columnsThatPeakInTurnDoNotAllKeepTheirMemory() {
    TupleShape shape = TupleShape.of(Shapes.tuple(12, Types.STRING));
    BatchWriter writer = new BatchWriter(shape);
    for (int column = 0; column < 12; column++) {
      int busy = column;
      IntFunction<String> distinct = row -> LONGEST.substring(row);
      boolean full = false;
      while (!full) {
        full = writer.append(tuple(12, i -> i == busy ? distinct.apply(writer.rows()) : null), 0);
      }
      assertThat(BatchReader.read(shape, writer).get(0)).containsEntry("f" + busy, LONGEST);
      writer.clear();
      assertThat(capacity(writer)).isLessThan(Limits.RETAINED_BYTES + Limits.BATCH_FIXED_BYTES);
    }
  }

  private static int fill(BatchWriter writer, Object tuple) {
    boolean full = false;
    while (!full) {
      full = writer.append(tuple, 0);
    }
    return writer.rows();
  }

  private static Tuple tuple(int arity, IntFunction<Object> field) {
    Tuple tuple = Tuple.newInstance(arity);
    for (int i = 0; i < arity; i++) {
      tuple.setField(field.apply(i), i);
    }
    return tuple;
  }

  private static List<Object> leaves(Object tree) {
    return tree instanceof Map<?, ?> fields
        ? fields.values().stream().flatMap(field -> leaves(field).stream()).toList()
        : List.of(tree);
  }
}
