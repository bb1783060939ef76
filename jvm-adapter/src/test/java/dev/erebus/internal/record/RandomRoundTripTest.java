package dev.erebus.internal.record;

import static dev.erebus.internal.record.BatchReader.Marker.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.DayOfWeek;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple;
import org.junit.jupiter.api.Test;

/** Random types, filled with random values, nulls and values of the wrong class. */
class RandomRoundTripTest {
  /** A value, and what it should be read back as. */
  private record Sample(Object written, Object read) {
    static Sample of(Object value) {
      return new Sample(value, value);
    }
  }

  private record Generator(TypeInformation<?> type, Supplier<Sample> samples) {}

  private final Random random = new Random();

  /** Whether the top-level attribute being generated holds a value of the wrong class. */
  private boolean spoilt;

  @Test
  void everyBatchReadsBackAsItWasWritten() {
    for (int seed = 0; seed < 40; seed++) {
      random.setSeed(seed * 0x9e3779b97f4a7c15L);
      List<Generator> attributes = generators(1 + random.nextInt(20), 3);
      TupleShape shape = TupleShape.of(tupleType(attributes));
      BatchWriter writer = new BatchWriter(shape);
      for (int batch = 0; batch < 3; batch++) {
        List<Map<String, Object>> expected = fill(writer, attributes, random.nextInt(150));
        assertThat(BatchReader.read(shape, writer)).as("seed %d", seed).isEqualTo(expected);
        writer.clear();
      }
    }
  }

  @Test
  void heldRowsAreCopiedAsTheyWereWritten() {
    for (int seed = 0; seed < 40; seed++) {
      random.setSeed(seed * 0x9e3779b97f4a7c15L);
      List<Generator> attributes = generators(1 + random.nextInt(20), 3);
      TupleShape shape = TupleShape.of(tupleType(attributes));
      BatchWriter held = BatchWriter.holding(shape, (attribute, thrown) -> {}, Heap.UNLIMITED);
      BatchWriter writer = new BatchWriter(shape);
      List<Map<String, Object>> expected = new ArrayList<>();
      for (int call = 0; call < 5; call++) {
        List<Map<String, Object>> rows = fill(held, attributes, 1 + random.nextInt(40));
        for (int row = 0; row < rows.size(); row += 1 + random.nextInt(3)) {
          writer.copy(held, row, 0);
          expected.add(rows.get(row));
          held.copy(held, row, 0);
          assertThat(held.isSame(row, held.rows() - 1)).as("seed %d", seed).isTrue();
          if (!rows.get(row).equals(rows.get(0))) {
            assertThat(held.isSame(row, 0)).as("seed %d", seed).isFalse();
          }
        }
        held.clear();
      }
      assertThat(BatchReader.read(shape, writer)).as("seed %d", seed).isEqualTo(expected);
    }
  }

  private List<Map<String, Object>> fill(BatchWriter writer, List<Generator> attributes, int rows) {
    List<Map<String, Object>> expected = new ArrayList<>();
    boolean full = false;
    while (!full && expected.size() < rows) {
      Tuple tuple = Tuple.newInstance(attributes.size());
      Map<String, Object> row = new LinkedHashMap<>();
      for (int i = 0; i < attributes.size(); i++) {
        spoilt = false;
        Sample sample = draw(attributes.get(i));
        tuple.setField(sample.written(), i);
        row.put("f" + i, spoilt ? UNKNOWN : sample.read());
      }
      expected.add(row);
      full = writer.append(tuple, 0);
    }
    return expected;
  }

  private Sample draw(Generator generator) {
    int percentile = random.nextInt(100);
    if (percentile == 0) {
      spoilt = true;
      return Sample.of(new Object());
    }
    return percentile < 20 ? Sample.of(null) : generator.samples().get();
  }

  private List<Sample> drawSome(Generator generator) {
    return Stream.generate(() -> draw(generator)).limit(random.nextInt(6)).toList();
  }

  private List<Generator> generators(int count, int depth) {
    return Stream.generate(() -> generator(depth)).limit(count).toList();
  }

  private Generator generator(int depth) {
    return switch (random.nextInt(depth == 0 ? 7 : 15)) {
      case 0 -> new Generator(Types.BOOLEAN, () -> Sample.of(random.nextBoolean()));
      case 1 -> new Generator(Types.INT, () -> Sample.of(random.nextInt()));
      case 2 -> new Generator(Types.LONG, () -> Sample.of(random.nextLong()));
      case 3 -> new Generator(Types.FLOAT, () -> Sample.of(random.nextFloat()));
      case 4 -> new Generator(Types.DOUBLE, () -> Sample.of(random.nextGaussian()));
      case 5 -> new Generator(Types.STRING, () -> Sample.of(text()));
      case 6 -> new Generator(Types.ENUM(DayOfWeek.class), this::day);
      case 7, 8 -> objectOf(generators(1 + random.nextInt(3), depth - 1));
      case 9, 10 -> collectionOf(generator(depth - 1));
      case 11, 12 -> arrayOf(generator(depth - 1));
      default -> mapOf(generator(depth - 1));
    };
  }

  private Generator objectOf(List<Generator> fields) {
    return new Generator(
        tupleType(fields),
        () -> {
          Tuple written = Tuple.newInstance(fields.size());
          Map<String, Object> read = new LinkedHashMap<>();
          for (int i = 0; i < fields.size(); i++) {
            Sample field = draw(fields.get(i));
            written.setField(field.written(), i);
            read.put("f" + i, field.read());
          }
          return new Sample(written, read);
        });
  }

  private Generator collectionOf(Generator element) {
    return new Generator(
        Types.LIST(element.type()),
        () -> {
          List<Sample> elements = drawSome(element);
          List<Object> written = elements.stream().map(Sample::written).toList();
          return new Sample(
              written.contains(null) || random.nextBoolean() ? written : new ArrayDeque<>(written),
              elements.stream().map(Sample::read).toList());
        });
  }

  private Generator arrayOf(Generator element) {
    return new Generator(
        Types.OBJECT_ARRAY(element.type()),
        () -> {
          List<Sample> elements = drawSome(element);
          return new Sample(
              elements.stream().map(Sample::written).toArray(),
              elements.stream().map(Sample::read).toList());
        });
  }

  private Generator mapOf(Generator value) {
    return new Generator(
        Types.MAP(Types.STRING, value.type()),
        () -> {
          Map<String, Object> written = new LinkedHashMap<>();
          Map<String, Object> read = new LinkedHashMap<>();
          for (Sample sample : drawSome(value)) {
            String key = written.size() + " " + text();
            written.put(key, sample.written());
            read.put(key, sample.read());
          }
          return new Sample(written, read);
        });
  }

  private Sample day() {
    DayOfWeek day = DayOfWeek.of(1 + random.nextInt(7));
    return new Sample(day, day.name());
  }

  private String text() {
    int bound = new int[] {0x80, 0x800, 0x10000, 0x110000}[random.nextInt(4)];
    int[] codePoints =
        random
            .ints(random.nextInt(12), 0, bound)
            .filter(codePoint -> Character.getType(codePoint) != Character.SURROGATE)
            .toArray();
    return new String(codePoints, 0, codePoints.length);
  }

  private static TypeInformation<?> tupleType(List<Generator> fields) {
    return Types.TUPLE(fields.stream().map(Generator::type).toArray(TypeInformation<?>[]::new));
  }
}
