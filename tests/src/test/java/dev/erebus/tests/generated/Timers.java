package dev.erebus.tests.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** A keyed process function that sums the amounts of a timestamp, and gives them by a timer. */
final class Timers extends Keyed {
  private final int delay;

  Timers(int delay) {
    super("gives each timestamp's sum " + delay + " later");
    this.delay = delay;
  }

  private static final class Code extends KeyedProcessFunction<Integer, Item, Item> {
    private static final long serialVersionUID = 1L;
    private final int delay;
    private transient MapState<Long, Integer> sums;

    Code(int delay) {
      this.delay = delay;
    }

    @Override
    public void open(OpenContext context) {
      sums =
          getRuntimeContext().getMapState(new MapStateDescriptor<>("sums", Types.LONG, Types.INT));
    }

    @Override
    public void processElement(Item item, Context context, Collector<Item> out) throws Exception {
      long due = context.timestamp() + delay;
      sums.put(due, item.amount + (sums.contains(due) ? sums.get(due) : 0));
      context.timerService().registerEventTimeTimer(due);
    }

    @Override
    public void onTimer(long due, OnTimerContext context, Collector<Item> out) throws Exception {
      out.collect(new Item(1, context.getCurrentKey(), sums.get(due), "due", due));
      sums.remove(due);
    }
  }

  @Override
  String kind() {
    return "timers";
  }

  @Override
  DataStream<Item> addTo(KeyedStream<Item, Integer> items) {
    return items.process(new Code(delay), Item.TYPE);
  }

  @Override
  State startKeyed(Model.Effects effects) {
    List<Stamped> waiting = new ArrayList<>();
    return new State() {
      @Override
      public void take(int side, Stamped tuple) {
        waiting.add(tuple);
      }

      @Override
      public void advance(long watermark) {
        Map<Long, Map<Integer, Integer>> sums = new TreeMap<>();
        for (Stamped tuple : List.copyOf(waiting)) {
          if (tuple.timestamp() + delay <= watermark) {
            waiting.remove(tuple);
            sums.computeIfAbsent(tuple.timestamp() + delay, due -> new TreeMap<>())
                .merge(tuple.row().key(), tuple.row().amount(), Integer::sum);
          }
        }
        sums.forEach(
            (due, byKey) -> byKey.forEach((key, sum) -> effects.give(result(key, sum, due))));
      }

      @Override
      public List<Fate> held() {
        return waiting.stream()
            .map(tuple -> effects.held(0, tuple, couldGiveKeyed(tuple)))
            .toList();
      }
    };
  }

  private static Output result(int key, int sum, long due) {
    return new Output(MAIN, new Row(1, key, sum, "due", due).at(due));
  }

  @Override
  List<Output> couldGiveKeyed(Stamped tuple) {
    return List.of(result(tuple.row().key(), tuple.row().amount(), tuple.timestamp() + delay));
  }

  @Override
  boolean waitsForWatermarks() {
    return true;
  }

  @Override
  boolean blursTime() {
    return true;
  }
}
