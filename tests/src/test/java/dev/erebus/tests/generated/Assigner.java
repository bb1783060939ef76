package dev.erebus.tests.generated;

import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.eventtime.SerializableTimestampAssigner;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Stamps each tuple with its field {@code time}, and makes watermarks from those. */
final class Assigner extends Operator {
  private final int bound;

  /** What the timestamp assigner adds to a tuple's amount, as it should not. */
  private final int added;

  Assigner(int bound, int added) {
    super("out of order by " + bound + (added == 0 ? "" : ", amount += " + added));
    this.bound = bound;
    this.added = added;
  }

  @Override
  String kind() {
    return "timestamp assigner";
  }

  @Override
  DataStream<Item> addTo(List<DataStream<Item>> streams) {
    int more = added;
    SerializableTimestampAssigner<Item> reading = (item, earlier) -> item.time;
    SerializableTimestampAssigner<Item> changing =
        (item, earlier) -> {
          item.amount += more;
          return item.time;
        };
    return streams
        .get(0)
        .assignTimestampsAndWatermarks(
            WatermarkStrategy.<Item>forBoundedOutOfOrderness(Duration.ofMillis(bound))
                .withTimestampAssigner(more == 0 ? reading : changing));
  }

  @Override
  State start(Model.Effects effects) {
    return (side, tuple) -> {
      couldGive(side, tuple).forEach(effects::give);
      effects.makeWatermark(tuple.row().time() - bound - 1);
    };
  }

  @Override
  List<Output> couldGive(int side, Stamped tuple) {
    return List.of(new Output(MAIN, tuple.row().plus(added).at(tuple.row().time())));
  }

  @Override
  boolean sharesOutput() {
    return inputs.get(0).isShared();
  }
}
