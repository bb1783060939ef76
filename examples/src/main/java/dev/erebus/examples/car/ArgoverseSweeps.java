package dev.erebus.examples.car;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.examples.common.BadInputException;
import dev.erebus.examples.source.Cursor;
import dev.erebus.examples.source.Feed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.InvalidArrowFileException;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** The annotations of one Argoverse 2 log. Its clock is no date, so the first sweep is at 0. */
public final class ArgoverseSweeps implements Feed<Sweep> {
  private static final long serialVersionUID = 1L;

  private static final String EXPECTED = "; expected an annotations.feather of Argoverse 2";
  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final Pattern KEY = Pattern.compile("[\\w-]+");

  private final String file;

  public ArgoverseSweeps(Path file) {
    this.file = file.toAbsolutePath().toString();
  }

  @Override
  public TypeInformation<Sweep> type() {
    return TypeInformation.of(Sweep.class);
  }

  @Override
  public Duration watermarkStep() {
    return Duration.ofSeconds(1);
  }

  @Override
  public Cursor<Sweep> open() {
    TreeMap<Long, List<Sighting>> byNanos = readSightings();
    if (byNanos.isEmpty()) {
      throw new BadInputException(file + " has no rows");
    }
    Iterator<Map.Entry<Long, List<Sighting>>> sweeps = byNanos.entrySet().iterator();
    return new Cursor<>() {
      private long time;

      @Override
      public Sweep next() {
        if (!sweeps.hasNext()) {
          return null;
        }
        Map.Entry<Long, List<Sighting>> sweep = sweeps.next();
        time = (sweep.getKey() - byNanos.firstKey()) / NANOS_PER_MILLI;
        return new Sweep(sweep.getValue().toArray(new Sighting[0]));
      }

      @Override
      public long timestamp() {
        return time;
      }
    };
  }

  /** The file's rows, by their time in nanoseconds. */
  private TreeMap<Long, List<Sighting>> readSightings() {
    Path path = Path.of(file);
    if (!Files.isRegularFile(path)) {
      String fault = Files.exists(path) ? " is not a regular file" : " does not exist";
      throw new BadInputException(file + fault + EXPECTED);
    }
    TreeMap<Long, List<Sighting>> byNanos = new TreeMap<>();
    try (var memory = new RootAllocator();
        var reader =
            new ArrowFileReader(
                Files.newByteChannel(path), memory, CommonsCompressionFactory.INSTANCE)) {
      while (reader.loadNextBatch()) {
        addRows(reader.getVectorSchemaRoot(), byNanos);
      }
    } catch (BadInputException e) {
      throw e;
    } catch (InvalidArrowFileException e) {
      throw new BadInputException(
          file + " is not a whole Feather 2 file (" + e.getMessage() + ")" + EXPECTED);
    } catch (NoClassDefFoundError e) {
      // ZSTD needs a native library that would double the size of the jar.
      if (!e.getMessage().contains("zstd")) {
        throw e;
      }
      throw new BadInputException(file + " is compressed with ZSTD; expected LZ4 or none");
    } catch (IOException | RuntimeException e) {
      throw new BadInputException("cannot read " + file + " (" + e + ")" + EXPECTED);
    }
    return byNanos;
  }

  private void addRows(VectorSchemaRoot batch, Map<Long, List<Sighting>> byNanos) {
    BigIntVector nanos = column(batch, "timestamp_ns", BigIntVector.class, "int64");
    var keys = column(batch, "track_uuid", VariableWidthFieldVector.class, "string");
    var categories = column(batch, "category", VariableWidthFieldVector.class, "string");
    Float8Vector xs = column(batch, "tx_m", Float8Vector.class, "float64");
    Float8Vector ys = column(batch, "ty_m", Float8Vector.class, "float64");
    Float8Vector zs = column(batch, "tz_m", Float8Vector.class, "float64");
    for (int row = 0; row < batch.getRowCount(); row++) {
      String key = new String(keys.get(row), UTF_8);
      if (!KEY.matcher(key).matches()) {
        throw new BadInputException(file + " has the track_uuid '" + key + "'; expected a UUID");
      }
      if (!Double.isFinite(xs.get(row) + ys.get(row) + zs.get(row))) {
        throw new BadInputException(file + " has no finite position for the track " + key);
      }
      // The paper's predicates use the name that Argoverse 1 gave to cars.
      String label =
          new String(categories.get(row), UTF_8).replace("REGULAR_VEHICLE", Sighting.VEHICLE);
      byNanos
          .computeIfAbsent(nanos.get(row), time -> new ArrayList<>())
          .add(new Sighting(Sensor.LIDAR, key, label, xs.get(row), ys.get(row), zs.get(row)));
    }
  }

  private <V> V column(VectorSchemaRoot batch, String name, Class<V> type, String typeName) {
    for (FieldVector vector : batch.getFieldVectors()) {
      if (vector.getName().equalsIgnoreCase(name) && type.isInstance(vector)) {
        if (vector.getNullCount() > 0) {
          throw new BadInputException(file + " has nulls in " + name + EXPECTED);
        }
        return type.cast(vector);
      }
    }
    throw new BadInputException(file + " has no plain " + typeName + " column " + name + EXPECTED);
  }
}
