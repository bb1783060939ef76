package dev.erebus.examples.lr;

import dev.erebus.examples.source.Cursor;
import dev.erebus.examples.source.Generator;
import dev.erebus.examples.source.SplitMix;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * Endless traffic of 3,000 vehicles that each report every 30 s. They travel in pairs on trips of
 * ten minutes, and fixed shares of the trips have an accident, a breakdown or a short halt.
 */
public final class GeneratedReports implements Generator<Report> {
  static final int PER_SECOND = 100;

  private static final long serialVersionUID = 1L;

  private static final int VEHICLES = 30 * PER_SECOND;
  private static final int REPORTS_PER_TRIP = 20;
  private static final int FEET_PER_MILE = 5280;
  private static final int FEET_PER_REPORT = 2400;
  private static final int LONGEST_TRIP_FEET = REPORTS_PER_TRIP * FEET_PER_REPORT;

  /** Each cycle of trips has one mishap of each kind. Being prime, it moves them among pairs. */
  private static final int TRIPS_PER_CYCLE = 997;

  private static final int ACCIDENT = 0;
  private static final int BREAKDOWN = 300;
  private static final int HALT = 600;
  private static final int FIRST_REPORT_STOPPED = 2;

  private final long seed;

  public GeneratedReports(long seed) {
    this.seed = SplitMix.mix(seed);
  }

  @Override
  public TypeInformation<Report> type() {
    return TypeInformation.of(Report.class);
  }

  @Override
  public Duration watermarkStep() {
    return Duration.ofSeconds(30);
  }

  @Override
  public Cursor<Report> open() {
    return new Rounds();
  }

  /** For how many reports the first (0) or second (1) vehicle of a trip stands still. */
  private static int reportsStopped(long trip, int member) {
    switch ((int) (trip % TRIPS_PER_CYCLE)) {
      case ACCIDENT:
        return 16;
      case BREAKDOWN:
        return member == 0 ? 6 : 0;
      case HALT:
        return 2;
      default:
        return 0;
    }
  }

  private final class Rounds implements Cursor<Report> {
    private long round;
    private int vehicle = -1;

    @Override
    public Report next() {
      if (++vehicle == VEHICLES) {
        vehicle = 0;
        round++;
      }
      int pair = vehicle >> 1;
      int member = vehicle & 1;
      // Pairs start their trips in different rounds, which keeps every rate steady.
      long clock = round + pair % REPORTS_PER_TRIP;
      long trip = clock / REPORTS_PER_TRIP * (VEHICLES / 2) + pair;
      int step = (int) (clock % REPORTS_PER_TRIP);
      // A pair's ids are both even or both odd, so that some accidents satisfy P2.
      int vid = (int) (2 * trip - (trip & 1) + 2 * member) & Integer.MAX_VALUE;

      long route = SplitMix.mix(seed + trip);
      if (step >= FIRST_REPORT_STOPPED
          && step < FIRST_REPORT_STOPPED + reportsStopped(trip, member)) {
        return new Report(0, vid, 0, place(route, FIRST_REPORT_STOPPED));
      }
      long noise = SplitMix.mix(route + 2 * step + member);
      int type = SplitMix.below(100, noise, 0) == 0 ? 2 + SplitMix.below(3, noise, 1) : 0;
      return new Report(type, vid, 30 + SplitMix.below(50, noise, 2), place(route, step));
    }

    private Place place(long route, int step) {
      int dir = SplitMix.below(2, route, 0);
      int westernEnd = SplitMix.below(100 * FEET_PER_MILE - LONGEST_TRIP_FEET, route, 1);
      int travelled = step * FEET_PER_REPORT;
      int pos = westernEnd + (dir == 0 ? travelled : LONGEST_TRIP_FEET - travelled);
      return new Place(0, SplitMix.below(5, route, 2), dir, pos / FEET_PER_MILE, pos);
    }

    @Override
    public long timestamp() {
      return (round * 30 + vehicle / PER_SECOND) * 1000;
    }
  }
}
