package dev.erebus.examples.lr;

import org.apache.flink.api.common.functions.AggregateFunction;

/** AG1. It relies on getting each vehicle's reports in time order. */
final class SummariseStop implements AggregateFunction<Report, Stop, Stop> {
  private static final long serialVersionUID = 1L;

  @Override
  public Stop createAccumulator() {
    return new Stop();
  }

  @Override
  public Stop add(Report report, Stop stop) {
    stop.vid = report.vid;
    stop.samePos = stop.nReports == 0 || (stop.samePos && stop.lastPos.equals(report.pos));
    stop.lastPos = report.pos;
    stop.nReports++;
    return stop;
  }

  @Override
  public Stop merge(Stop one, Stop other) {
    throw new UnsupportedOperationException("sliding windows never merge");
  }

  @Override
  public Stop getResult(Stop stop) {
    return stop;
  }
}
