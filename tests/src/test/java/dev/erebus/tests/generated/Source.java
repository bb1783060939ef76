package dev.erebus.tests.generated;

import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A source, which gives what the script says. */
final class Source extends Operator {
  Source() {
    super("as scripted");
  }

  @Override
  String kind() {
    return "source";
  }

  @Override
  DataStream<Item> addTo(List<DataStream<Item>> streams) {
    throw new UnsupportedOperationException("a trial adds the sources, since it feeds them");
  }

  @Override
  State start(Model.Effects effects) {
    return (side, tuple) -> effects.give(new Output(MAIN, tuple));
  }

  @Override
  List<Output> couldGive(int side, Stamped tuple) {
    return List.of(new Output(MAIN, tuple));
  }
}
