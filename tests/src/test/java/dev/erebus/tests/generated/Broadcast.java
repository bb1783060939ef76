package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Fate.Reason;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.co.KeyedBroadcastProcessFunction;
import org.apache.flink.util.Collector;

/** A keyed function that passes the left's tuples whose tag is not the last that was broadcast. */
final class Broadcast extends Operator {
  private static final MapStateDescriptor<Integer, String> BANNED =
      new MapStateDescriptor<>("banned", Types.INT, Types.STRING);

  Broadcast() {
    super("drops the tag that the right gave last");
  }

  private static final class Code extends KeyedBroadcastProcessFunction<Integer, Item, Item, Item> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Item item, ReadOnlyContext context, Collector<Item> out)
        throws Exception {
      if (!item.tag.equals(context.getBroadcastState(BANNED).get(0))) {
        out.collect(item);
      }
    }

    @Override
    public void processBroadcastElement(Item item, Context context, Collector<Item> out)
        throws Exception {
      context.getBroadcastState(BANNED).put(0, item.tag);
    }
  }

  @Override
  String kind() {
    return "broadcast function";
  }

  @Override
  DataStream<Item> addTo(List<DataStream<Item>> streams) {
    return streams
        .get(0)
        .keyBy(item -> item.key, Types.INT)
        .connect(streams.get(1).broadcast(BANNED))
        .process(new Code(), Item.TYPE);
  }

  @Override
  State start(Model.Effects effects) {
    Set<String> banned = new HashSet<>();
    return (side, tuple) -> {
      if (side == 1) {
        banned.clear();
        banned.add(tuple.row().tag());
      } else if (banned.contains(tuple.row().tag())) {
        effects.drop(side, Reason.UNSEEN, tuple, couldGive(side, tuple));
      } else {
        effects.give(new Output(MAIN, tuple));
      }
    };
  }

  @Override
  List<Output> couldGive(int side, Stamped tuple) {
    return List.of(
        new Output(MAIN, side == 0 ? tuple : tuple.row().companion().at(tuple.timestamp())));
  }

  @Override
  boolean blursTime() {
    return true;
  }
}
