package dev.erebus.examples.car;

import dev.erebus.examples.source.Cursor;
import dev.erebus.examples.source.Generator;
import dev.erebus.examples.source.SplitMix;
import java.time.Duration;
import java.util.UUID;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * Endless sweeps, ten a second, of 20 objects. Each moves in a straight line for 12 s and is then
 * replaced. The shares of the labels are near those of Argoverse.
 */
public final class GeneratedSweeps implements Generator<Sweep> {
  private static final long serialVersionUID = 1L;

  private static final long PERIOD = 100;
  private static final int OBJECTS = 20;
  private static final int SWEEPS_PER_TRACK = 120;

  private final long seed;

  public GeneratedSweeps(long seed) {
    this.seed = SplitMix.mix(seed);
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
    return new Drive();
  }

  private static final class Track {
    private final String key;
    private final String label;
    private final double startX;
    private final double startY;
    private final double z;
    private final double stepX;
    private final double stepY;
    private int age;

    Track(long identity, int age) {
      long path = SplitMix.mix(identity);
      int kind = SplitMix.below(100, identity, 0);
      this.age = age;
      key = new UUID(identity, path).toString();
      label = kind < 10 ? Sighting.BICYCLE : kind < 30 ? Sighting.PEDESTRIAN : Sighting.VEHICLE;
      z = SplitMix.below(200, identity, 1) / 100.0;
      startX = SplitMix.below(8000, path, 0) / 100.0 - 40;
      stepX = SplitMix.below(600, path, 1) / 1000.0 - 0.3;
      // One object in ten crosses the car's axis, where both cameras see it.
      int side = SplitMix.below(2, path, 2) * 2 - 1;
      startY = side * (2 + SplitMix.below(2300, path, 3) / 100.0);
      stepY = SplitMix.below(10, identity, 2) == 0 ? -side * 0.25 : 0;
    }

    Sighting advance() {
      age++;
      return new Sighting(Sensor.LIDAR, key, label, startX + age * stepX, startY + age * stepY, z);
    }
  }

  private final class Drive implements Cursor<Sweep> {
    private final Track[] tracks = new Track[OBJECTS];
    private long tracksMade;
    private long time = -PERIOD;

    /** The first tracks differ in age, so that they are not all replaced at once. */
    Drive() {
      for (int i = 0; i < OBJECTS; i++) {
        tracks[i] = newTrack(i * SWEEPS_PER_TRACK / OBJECTS);
      }
    }

    @Override
    public Sweep next() {
      time += PERIOD;
      Sighting[] lidar = new Sighting[OBJECTS];
      for (int i = 0; i < OBJECTS; i++) {
        if (tracks[i].age == SWEEPS_PER_TRACK) {
          tracks[i] = newTrack(0);
        }
        lidar[i] = tracks[i].advance();
      }
      return new Sweep(lidar);
    }

    private Track newTrack(int age) {
      return new Track(SplitMix.mix(seed + tracksMade++), age);
    }

    @Override
    public long timestamp() {
      return time;
    }
  }
}
