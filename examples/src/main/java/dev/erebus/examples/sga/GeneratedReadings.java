package dev.erebus.examples.sga;

import dev.erebus.examples.source.Cursor;
import dev.erebus.examples.source.Generator;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** A {@link Neighbourhood}'s readings: every plug's load each 15 s, and its work each minute. */
public final class GeneratedReadings implements Generator<Reading> {
  /** More minutes than any run gets through. */
  static final long ENDLESS = 1L << 46;

  private static final long serialVersionUID = 1L;

  private static final long START = Instant.parse("2013-08-31T21:00:00Z").toEpochMilli();
  private static final long LOAD_PERIOD = 15_000;
  private static final long WORK_PERIOD = 60_000;

  private final long seed;
  private final long end;
  private final int firstHouse;
  private final int lastHouse;

  public GeneratedReadings(long seed, long minutes, int houses) {
    this.seed = seed;
    this.end = START + Duration.ofMinutes(minutes).toMillis();
    // However few the houses, the one with the broken plug is among them.
    this.lastHouse = Math.max(houses - 1, Neighbourhood.BROKEN_HOUSE);
    this.firstHouse = lastHouse - houses + 1;
  }

  @Override
  public TypeInformation<Reading> type() {
    return TypeInformation.of(Reading.class);
  }

  @Override
  public Duration watermarkStep() {
    return Duration.ofMillis(LOAD_PERIOD);
  }

  @Override
  public Cursor<Reading> open() {
    return new Rounds();
  }

  /** Visits every plug in turn, then moves time on. */
  private final class Rounds implements Cursor<Reading> {
    private final Neighbourhood neighbourhood = new Neighbourhood(seed);
    private long time = START;
    private int house = firstHouse;
    private int household;
    private int plugs = neighbourhood.plugs(house, household);
    private int plug = -1;
    private boolean workIsDue;

    @Override
    public Reading next() {
      if (workIsDue) {
        workIsDue = false;
        double work = neighbourhood.kilowattHours(house, household, plug, time);
        return new Reading(time, work, false, plug, household, house);
      }
      moveToNextPlug();
      if (time >= end) {
        return null;
      }
      workIsDue = time % WORK_PERIOD == 0;
      double load = neighbourhood.watts(house, household, plug, time);
      return new Reading(time, load, true, plug, household, house);
    }

    private void moveToNextPlug() {
      if (++plug < plugs) {
        return;
      }
      plug = 0;
      if (++household == Neighbourhood.HOUSEHOLDS_PER_HOUSE) {
        household = 0;
        if (++house > lastHouse) {
          house = firstHouse;
          time += LOAD_PERIOD;
        }
      }
      plugs = neighbourhood.plugs(house, household);
    }

    @Override
    public long timestamp() {
      return time;
    }
  }
}
