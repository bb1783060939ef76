package dev.erebus.tests.generated;

import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;

/** An operator with one input, which is keyed by {@code key}. */
abstract class Keyed extends Operator {
  /** The key selector lowers an amount above this, as it should not. Null if it is pure. */
  Integer cap;

  Keyed(String description) {
    super(description);
  }

  abstract DataStream<Item> addTo(KeyedStream<Item, Integer> items);

  /** As {@link #start}, for tuples that the key selector has had. */
  abstract State startKeyed(Model.Effects effects);

  /** As {@link #couldGive}, for a tuple that the key selector has had. */
  abstract List<Output> couldGiveKeyed(Stamped tuple);

  @Override
  final DataStream<Item> addTo(List<DataStream<Item>> streams) {
    if (cap == null) {
      return addTo(streams.get(0).keyBy(item -> item.key, Types.INT));
    }
    int most = cap;
    KeySelector<Item, Integer> capping =
        item -> {
          item.amount = Math.min(item.amount, most);
          return item.key;
        };
    return addTo(streams.get(0).keyBy(capping, Types.INT));
  }

  @Override
  final State start(Model.Effects effects) {
    State keyed = startKeyed(effects);
    return new State() {
      @Override
      public void take(int side, Stamped tuple) {
        keyed.take(side, selected(tuple));
      }

      @Override
      public void advance(long watermark) {
        keyed.advance(watermark);
      }

      @Override
      public List<Fate> held() {
        return keyed.held();
      }
    };
  }

  @Override
  final List<Output> couldGive(int side, Stamped tuple) {
    return couldGiveKeyed(selected(tuple));
  }

  private Stamped selected(Stamped tuple) {
    Row row = tuple.row();
    return cap == null ? tuple : row.withAmount(Math.min(row.amount(), cap)).at(tuple.timestamp());
  }

  @Override
  public String toString() {
    return super.toString() + (cap == null ? "" : "; its key selector caps amount at " + cap);
  }
}
