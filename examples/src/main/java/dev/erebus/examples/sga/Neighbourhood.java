package dev.erebus.examples.sga;

import static dev.erebus.examples.source.SplitMix.mix;

import java.time.Instant;

/**
 * Invented households and what their plugs draw. Each value is a hash of the seed, the plug and the
 * time, so nothing is kept and no house depends on another.
 *
 * <p>One plug breaks at 22:00, as in the running example of the Erebus paper.
 */
final class Neighbourhood {
  static final int HOUSEHOLDS_PER_HOUSE = 6;
  static final int BROKEN_HOUSE = 14;

  private static final int BROKEN_HOUSEHOLD = 5;
  private static final int BROKEN_PLUG = 7;
  private static final long BREAKS_AT = Instant.parse("2013-08-31T22:00:00Z").toEpochMilli();
  private static final long METERS_INSTALLED = Instant.parse("2013-08-01T00:00:00Z").toEpochMilli();

  private static final long MINUTE = 60_000;
  private static final long HOUR = 60 * MINUTE;
  private static final int MIN_PLUGS = 3;
  private static final int MAX_PLUGS = 10;
  private static final double SHARE_AWAY = 0.1;
  private static final double SHARE_SWITCHED_ON = 0.7;
  private static final double SHARE_HEAVY = 0.05;

  /** What a random number decides; it keeps the decisions about one plug independent. */
  private enum Draw {
    PLUGS,
    AWAY,
    APPLIANCE,
    RATING,
    SWITCH,
    NOISE
  }

  private final long seed;

  Neighbourhood(long seed) {
    this.seed = mix(seed);
  }

  /** How many plugs a household has. In its house, only the broken plug has its id. */
  int plugs(int house, int household) {
    if (hasBrokenPlug(house, household)) {
      return BROKEN_PLUG + 1;
    }
    int most = house == BROKEN_HOUSE ? BROKEN_PLUG : MAX_PLUGS;
    return MIN_PLUGS
        + (int) (draw(Draw.PLUGS, id(house, household, 0), 0) * (most - MIN_PLUGS + 1));
  }

  double watts(int house, int household, int plug, long time) {
    long id = id(house, household, plug);
    double noise = draw(Draw.NOISE, id, time);
    if (hasBrokenPlug(house, household)) {
      if (plug == BROKEN_PLUG && time >= BREAKS_AT) {
        return time % MINUTE == 0 ? standbyWatts(noise) : thousandths(29 * noise);
      }
    } else if (draw(Draw.AWAY, id(house, household, 0), time / HOUR) < SHARE_AWAY
        || draw(Draw.SWITCH, id, time / (10 * MINUTE)) >= SHARE_SWITCHED_ON) {
      return standbyWatts(noise);
    }
    return thousandths(ratedWatts(house, household, plug) * (0.95 + 0.1 * noise));
  }

  /** The meter's total. It rises at the plug's long-run mean, not with each load reading. */
  double kilowattHours(int house, int household, int plug, long time) {
    double hours = (double) (time - METERS_INSTALLED) / HOUR;
    return thousandths(ratedWatts(house, household, plug) * SHARE_SWITCHED_ON * hours / 1000);
  }

  private double ratedWatts(int house, int household, int plug) {
    long id = id(house, household, plug);
    double size = draw(Draw.RATING, id, 0);
    if (hasBrokenPlug(house, household)) {
      // Seven plugs that never draw under 42 W hold the mean of all eight above 34 W.
      return plug == BROKEN_PLUG ? 12 : 45 + 20 * size;
    }
    return draw(Draw.APPLIANCE, id, 0) < SHARE_HEAVY ? 200 + 1300 * size : 3 + 57 * size;
  }

  private static boolean hasBrokenPlug(int house, int household) {
    return house == BROKEN_HOUSE && household == BROKEN_HOUSEHOLD;
  }

  /** 0.0 to 0.4 W, which the query takes for off. */
  private static double standbyWatts(double noise) {
    return (int) (5 * noise) / 10.0;
  }

  private static double thousandths(double value) {
    return Math.round(value * 1000) / 1000.0;
  }

  private static long id(int house, int household, int plug) {
    return ((long) house * HOUSEHOLDS_PER_HOUSE + household) * MAX_PLUGS + plug;
  }

  /** A number in [0, 1). */
  private double draw(Draw purpose, long id, long period) {
    return (mix(mix(seed + (id << 8) + purpose.ordinal()) + period) >>> 11) * 0x1p-53;
  }
}
