package dev.erebus.examples.car;

import dev.erebus.examples.common.BadInputException;
import dev.erebus.examples.source.Cursor;
import dev.erebus.examples.source.Feed;
import java.nio.DoubleBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** The annotations of one Argoverse 2 log. Its clock is no date, so the first sweep is at 0. */
public final class ArgoverseSweeps implements Feed<Sweep> {
  private static final long serialVersionUID = 1L;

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
    TreeMap<Long, List<Sighting>> byNanos = new TreeMap<>();
    FeatherBatch.forEach(Path.of(file), batch -> addRows(batch, byNanos));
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

  private void addRows(FeatherBatch batch, Map<Long, List<Sighting>> byNanos) {
    LongBuffer nanos = batch.longs("timestamp_ns");
    List<String> keys = batch.strings("track_uuid");
    List<String> categories = batch.strings("category");
    DoubleBuffer xs = batch.doubles("tx_m");
    DoubleBuffer ys = batch.doubles("ty_m");
    DoubleBuffer zs = batch.doubles("tz_m");
    for (int row = 0; row < keys.size(); row++) {
      String key = keys.get(row);
      if (!KEY.matcher(key).matches()) {
        throw new BadInputException(file + " has the track_uuid '" + key + "'; expected a UUID");
      }
      if (!Double.isFinite(xs.get(row) + ys.get(row) + zs.get(row))) {
        throw new BadInputException(file + " has no finite position for the track " + key);
      }
      // The paper's predicates use the name that Argoverse 1 gave to cars.
      String label = categories.get(row).replace("REGULAR_VEHICLE", Sighting.VEHICLE);
      byNanos
          .computeIfAbsent(nanos.get(row), time -> new ArrayList<>())
          .add(new Sighting(Sensor.LIDAR, key, label, xs.get(row), ys.get(row), zs.get(row)));
    }
  }
}
