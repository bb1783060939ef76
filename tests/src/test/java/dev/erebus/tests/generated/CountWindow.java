package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Fate.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;

/** Windows of two tuples, which give the greater. Its results have no timestamp. */
final class CountWindow extends Keyed {
  CountWindow() {
    super("of two tuples, maxBy");
  }

  @Override
  String kind() {
    return "count window";
  }

  @Override
  DataStream<Item> addTo(KeyedStream<Item, Integer> items) {
    return items.countWindow(2).maxBy("amount");
  }

  @Override
  State startKeyed(Model.Effects effects) {
    Map<Integer, Stamped> firsts = new HashMap<>();
    return new State() {
      @Override
      public void take(int side, Stamped tuple) {
        Stamped first = firsts.remove(tuple.row().key());
        if (first == null) {
          firsts.put(tuple.row().key(), tuple);
          return;
        }
        boolean wins = tuple.row().amount() > first.row().amount();
        Stamped loser = wins ? first : tuple;
        effects.drop(side, Reason.SUPERSEDED, loser, couldGiveKeyed(loser));
        effects.give(new Output(MAIN, wins ? tuple : first));
      }

      @Override
      public List<Fate> held() {
        return firsts.values().stream()
            .map(each -> effects.held(0, each, couldGiveKeyed(each)))
            .toList();
      }
    };
  }

  @Override
  List<Output> couldGiveKeyed(Stamped tuple) {
    return List.of(new Output(MAIN, tuple));
  }

  @Override
  boolean waitsForWatermarks() {
    return true;
  }
}
