package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Fate.Reason;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.LegacySink;
import java.util.List;
import java.util.Queue;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A sink, on either of Flink's interfaces. */
final class Sink extends Operator {
  private final boolean isLegacy;

  Sink(boolean isLegacy) {
    super("keeps its results");
    this.isLegacy = isLegacy;
  }

  @Override
  String kind() {
    return isLegacy ? "legacy sink" : "sink";
  }

  /** Returns its results as text, as they arrive. */
  Queue<String> addTo(Job job, DataStream<Item> results) {
    return isLegacy ? LegacySink.add(results, name) : job.sink(results, name);
  }

  @Override
  DataStream<Item> addTo(List<DataStream<Item>> streams) {
    throw new UnsupportedOperationException("a trial adds the sinks, since it reads them");
  }

  @Override
  State start(Model.Effects effects) {
    return (side, tuple) -> effects.drop(side, Reason.RESULT, tuple, List.of());
  }

  @Override
  List<Output> couldGive(int side, Stamped tuple) {
    return List.of();
  }

  @Override
  boolean isFunctionOfOneTuple() {
    return true;
  }
}
