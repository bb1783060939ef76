package dev.erebus.examples.lr;

import dev.erebus.Erebus;
import dev.erebus.examples.common.Example;
import dev.erebus.examples.common.TimeRanges;
import dev.erebus.examples.source.Feed;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** LR: accidents, which are places where two or more vehicles have stood for four reports. */
@Command(name = "lr", description = "finds accidents on expressways")
public final class LinearRoad extends Example<Report> {
  /** Three hours, as in the Linear Road benchmark. */
  private static final long DEFAULT_TUPLES = 3L * 3600 * GeneratedReports.PER_SECOND;

  @Option(
      names = "--input",
      paramLabel = "FILE",
      description = "Linear Road reports (default: generate them)")
  private Path input;

  public LinearRoad() {
    super("LR");
  }

  public static void main(String[] args) throws Exception {
    new LinearRoad().runAsMain(args);
  }

  @Override
  public DataStream<Standstill> query(DataStream<Report> reports) {
    // AG2 stores each id at an index that is right only as long as count equals the array's length,
    // which cannot be proven from one call.
    Erebus.attach(reports.getExecutionEnvironment()).mapping("AG2", "vids", "contains(vid)");

    // F1 and F2 stay chained to the source. That saves a shuffle, and keeps the reports in order.
    int chained = reports.getParallelism();
    return reports
        .filter(report -> report.type == 0)
        .name("F1")
        .setParallelism(chained)
        .filter(report -> report.speed == 0)
        .name("F2")
        .setParallelism(chained)
        .keyBy(report -> report.vid)
        .window(SlidingEventTimeWindows.of(Duration.ofSeconds(120), Duration.ofSeconds(30)))
        .aggregate(new SummariseStop())
        .name("AG1")
        .filter(stop -> stop.nReports == 4 && stop.samePos)
        .name("F3")
        .keyBy(stop -> stop.lastPos)
        .window(TumblingEventTimeWindows.of(Duration.ofSeconds(30)))
        .aggregate(new GatherVehicles())
        .name("AG2")
        .filter(standstill -> standstill.count > 1)
        .name("F4");
  }

  @Override
  protected String p1(TimeRanges ranges) {
    return ranges.minutes(10, 240) + " AND pos.lane IN (0, 4) AND pos.seg > 30 AND count > 1";
  }

  @Override
  protected String p2(TimeRanges ranges) {
    return ranges.minutes(0, 100) + " AND all_match(vids, v -> v % 2 = 0)";
  }

  @Override
  protected Feed<Report> feed() {
    if (readsFile()) {
      return new RecordedReports(input);
    }
    return new GeneratedReports(seed).first(tuples(DEFAULT_TUPLES));
  }
}
