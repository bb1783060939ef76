package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Fate.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** A keyed process function that gives a tuple only if its tag is not that of the one before. */
final class Changes extends Keyed {
  Changes() {
    super("gives amount + 1 if the tag has changed");
  }

  private static final class Code extends KeyedProcessFunction<Integer, Item, Item> {
    private static final long serialVersionUID = 1L;
    private transient ValueState<String> lastTag;

    @Override
    public void open(OpenContext context) {
      lastTag = getRuntimeContext().getState(new ValueStateDescriptor<>("tag", Types.STRING));
    }

    @Override
    public void processElement(Item item, Context context, Collector<Item> out) throws Exception {
      if (!item.tag.equals(lastTag.value())) {
        lastTag.update(item.tag);
        out.collect(item.withAmount(item.amount + 1));
      }
    }
  }

  @Override
  String kind() {
    return "keyed process";
  }

  @Override
  DataStream<Item> addTo(KeyedStream<Item, Integer> items) {
    return items.process(new Code(), Item.TYPE);
  }

  @Override
  State startKeyed(Model.Effects effects) {
    Map<Integer, String> lastTags = new HashMap<>();
    return (side, tuple) -> {
      Row row = tuple.row();
      if (row.tag().equals(lastTags.put(row.key(), row.tag()))) {
        effects.drop(side, Reason.UNSEEN, tuple, couldGiveKeyed(tuple));
      } else {
        couldGiveKeyed(tuple).forEach(effects::give);
      }
    };
  }

  @Override
  List<Output> couldGiveKeyed(Stamped tuple) {
    return List.of(new Output(MAIN, tuple.row().plus(1).at(tuple.timestamp())));
  }

  @Override
  boolean blursTime() {
    return true;
  }
}
