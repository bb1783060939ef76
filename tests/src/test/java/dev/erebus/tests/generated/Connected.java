package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Fate.Reason;
import dev.erebus.tests.generated.Flow.Order;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.ConnectedStreams;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.co.CoFlatMapFunction;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;

/** A function of two connected streams. */
final class Connected extends Operator {
  /**
   * If so, it is keyed, and adds the right's latest amount to each left tuple, which needs them in
   * order. If not, it has no key, and gives the left's odd ids and the right's even ones.
   */
  private final boolean enriches;

  Connected(boolean enriches) {
    super(
        enriches ? "adds the right's latest amount" : "the left's odd ids, the right's even ones");
    this.enriches = enriches;
  }

  private static final class Enrich extends KeyedCoProcessFunction<Integer, Item, Item, Item> {
    private static final long serialVersionUID = 1L;
    private transient ValueState<Integer> rate;

    @Override
    public void open(OpenContext context) {
      rate = getRuntimeContext().getState(new ValueStateDescriptor<>("rate", Types.INT));
    }

    @Override
    public void processElement1(Item item, Context context, Collector<Item> out) throws Exception {
      if (rate.value() != null) {
        out.collect(item.withAmount(item.amount + rate.value()));
      }
    }

    @Override
    public void processElement2(Item item, Context context, Collector<Item> out) throws Exception {
      rate.update(item.amount);
    }
  }

  private static final class Interleave implements CoFlatMapFunction<Item, Item, Item> {
    private static final long serialVersionUID = 1L;

    @Override
    public void flatMap1(Item item, Collector<Item> out) {
      if (item.id % 2 != 0) {
        out.collect(item);
      }
    }

    @Override
    public void flatMap2(Item item, Collector<Item> out) {
      if (item.id % 2 == 0) {
        out.collect(item);
      }
    }
  }

  @Override
  String kind() {
    return enriches ? "keyed co-process" : "co-flatMap";
  }

  @Override
  DataStream<Item> addTo(List<DataStream<Item>> streams) {
    ConnectedStreams<Item, Item> both = streams.get(0).connect(streams.get(1));
    return enriches
        ? both.keyBy(item -> item.key, item -> item.key, Types.INT).process(new Enrich(), Item.TYPE)
        : both.flatMap(new Interleave(), Item.TYPE);
  }

  @Override
  State start(Model.Effects effects) {
    Map<Integer, Integer> rates = new HashMap<>();
    return (side, tuple) -> {
      Row row = tuple.row();
      if (enriches && side == 1) {
        rates.put(row.key(), row.amount());
      } else if (enriches ? rates.containsKey(row.key()) : row.id() % 2 != side) {
        effects.give(
            new Output(MAIN, row.plus(rates.getOrDefault(row.key(), 0)).at(tuple.timestamp())));
      } else {
        effects.drop(side, Reason.UNSEEN, tuple, couldGive(side, tuple));
      }
    };
  }

  @Override
  List<Output> couldGive(int side, Stamped tuple) {
    Row row = tuple.row();
    Row other = row.companion();
    Row enriched = (side == 0 ? row : other).withAmount(row.amount() + other.amount());
    return List.of(new Output(MAIN, (enriches ? enriched : row).at(tuple.timestamp())));
  }

  @Override
  boolean blursTime() {
    return true;
  }

  @Override
  Order orderOfOutput(Order arriving) {
    return enriches ? arriving : Order.NONE;
  }
}
