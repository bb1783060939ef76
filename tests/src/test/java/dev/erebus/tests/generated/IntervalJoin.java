package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Fate.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.util.Collector;

/** An interval join. Both bounds are included, and are on the right timestamp minus the left. */
final class IntervalJoin extends Join {
  private final int lower;
  private final int upper;

  IntervalJoin(int lower, int upper, Integer least) {
    super("from " + lower + " to " + upper, least);
    this.lower = lower;
    this.upper = upper;
  }

  @Override
  String kind() {
    return "interval join";
  }

  @Override
  DataStream<Item> addTo(List<DataStream<Item>> streams) {
    return streams
        .get(0)
        .keyBy(item -> item.key, Types.INT)
        .intervalJoin(streams.get(1).keyBy(item -> item.key, Types.INT))
        .between(Duration.ofMillis(lower), Duration.ofMillis(upper))
        .process(least == null ? always() : ifAbove(least), Item.TYPE);
  }

  private static ProcessJoinFunction<Item, Item, Item> always() {
    return new ProcessJoinFunction<>() {
      @Override
      public void processElement(Item left, Item right, Context context, Collector<Item> out) {
        out.collect(joined(left, right));
      }
    };
  }

  private static ProcessJoinFunction<Item, Item, Item> ifAbove(int limit) {
    return new ProcessJoinFunction<>() {
      @Override
      public void processElement(Item left, Item right, Context context, Collector<Item> out) {
        if (left.amount + right.amount > limit) {
          out.collect(joined(left, right));
        }
      }
    };
  }

  @Override
  State start(Model.Effects effects) {
    return new Buffers(effects);
  }

  /** With the earliest partner that it could have, and with the latest. */
  @Override
  List<Output> couldGive(int side, Stamped tuple) {
    Part pair = pair(side, tuple.row(), tuple.row().companion());
    return Stream.of(lower, upper)
        .map(bound -> pair.at(tuple.timestamp() + Math.max(0, side == 0 ? bound : -bound)))
        .toList();
  }

  private static final class Entry {
    private final int side;
    private final Stamped tuple;
    private boolean gaveOutput;

    Entry(int side, Stamped tuple) {
      this.side = side;
      this.tuple = tuple;
    }
  }

  private final class Buffers implements State {
    private final Model.Effects effects;
    private final List<Entry> entries = new ArrayList<>();

    Buffers(Model.Effects effects) {
      this.effects = effects;
    }

    @Override
    public void take(int side, Stamped tuple) {
      if (tuple.timestamp() < effects.watermark()) {
        effects.drop(side, Reason.LATE, tuple, couldGive(side, tuple));
        return;
      }
      Entry entry = new Entry(side, tuple);
      for (Entry other : entries) {
        long distance = (other.tuple.timestamp() - tuple.timestamp()) * (side == 0 ? 1 : -1);
        boolean hasKey = other.tuple.row().key() == tuple.row().key();
        if (other.side != side && hasKey && lower <= distance && distance <= upper) {
          join(entry, other);
        }
      }
      entries.add(entry);
    }

    private void join(Entry own, Entry other) {
      Part pair = pair(own.side, own.tuple.row(), other.tuple.row());
      Output output = pair.at(Math.max(own.tuple.timestamp(), other.tuple.timestamp()));
      if (pair.isGiven()) {
        effects.give(output);
        own.gaveOutput = true;
        other.gaveOutput = true;
      } else {
        effects.drop(own.side, Reason.UNSEEN, own.tuple, List.of(output));
      }
    }

    @Override
    public void advance(long watermark) {
      for (Entry entry : List.copyOf(entries)) {
        if (entry.tuple.timestamp() + Math.max(0, entry.side == 0 ? upper : -lower) <= watermark) {
          entries.remove(entry);
          if (!entry.gaveOutput) {
            effects.drop(
                entry.side, Reason.UNMATCHED, entry.tuple, couldGive(entry.side, entry.tuple));
          }
        }
      }
    }

    /** Only a partner that would not be late can still come. */
    @Override
    public List<Fate> held() {
      return entries.stream()
          .filter(entry -> !entry.gaveOutput)
          .filter(
              entry ->
                  entry.tuple.timestamp() + (entry.side == 0 ? upper : -lower)
                      > effects.watermark())
          .map(
              entry -> {
                Output latest = couldGive(entry.side, entry.tuple).get(entry.side == 0 ? 1 : 0);
                return effects.held(entry.side, entry.tuple, List.of(latest));
              })
          .toList();
    }
  }
}
