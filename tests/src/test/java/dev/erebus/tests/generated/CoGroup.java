package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Fate.Reason;
import dev.erebus.tests.generated.Flow.Order;
import dev.erebus.tests.generated.Windows.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;

/** A coGroup that gives the left's sum less the right's, if that is positive. */
final class CoGroup extends Operator {
  private final Windows windows;

  CoGroup(Windows windows) {
    super(windows + ", the left's sum less the right's if positive");
    this.windows = windows;
  }

  private record Entry(int side, Stamped tuple, Span span) {}

  private static void balance(Iterable<Item> lefts, Iterable<Item> rights, Collector<Item> out) {
    int key = 0;
    int sum = 0;
    for (Item left : lefts) {
      key = left.key;
      sum += left.amount;
    }
    for (Item right : rights) {
      key = right.key;
      sum -= right.amount;
    }
    if (sum > 0) {
      out.collect(new Item(1, key, sum, "net", Scripts.START));
    }
  }

  private static Part balance(List<Entry> pane) {
    int sum = pane.stream().mapToInt(each -> each.tuple.row().amount() * (1 - 2 * each.side)).sum();
    return Part.when(sum > 0, new Row(1, pane.get(0).tuple.row().key(), sum, "net", Scripts.START));
  }

  private static Output alone(Entry entry) {
    return balance(List.of(entry)).at(entry.span.last());
  }

  @Override
  String kind() {
    return "coGroup";
  }

  @Override
  DataStream<Item> addTo(List<DataStream<Item>> streams) {
    return streams
        .get(0)
        .coGroup(streams.get(1))
        .where(item -> item.key, Types.INT)
        .equalTo(item -> item.key, Types.INT)
        .window(windows.assigner())
        .apply(CoGroup::balance, Item.TYPE);
  }

  @Override
  State start(Model.Effects effects) {
    List<Entry> entries = new ArrayList<>();
    return new State() {
      @Override
      public void take(int side, Stamped tuple) {
        List<Output> missed = new ArrayList<>();
        for (Span span : windows.of(tuple.timestamp())) {
          Entry entry = new Entry(side, tuple, span);
          if (span.last() <= effects.watermark()) {
            missed.add(alone(entry));
          } else {
            entries.add(entry);
          }
        }
        if (!missed.isEmpty()) {
          effects.drop(side, Reason.LATE, tuple, missed);
        }
      }

      @Override
      public void advance(long watermark) {
        entries.stream()
            .filter(entry -> entry.span.last() <= watermark)
            .collect(Collectors.groupingBy(entry -> List.of(entry.span, entry.tuple.row().key())))
            .values()
            .forEach(this::fire);
        entries.removeIf(entry -> entry.span.last() <= watermark);
      }

      private void fire(List<Entry> pane) {
        long last = pane.get(0).span.last();
        Part result = balance(pane);
        effects.give(List.of(result), last);
        for (Entry entry : pane) {
          Stamped shown = entry.tuple.row().at(last);
          effects.dropIfSilent(
              entry.side, Reason.NO_OUTPUT, shown, List.of(result), List.of(result.at(last)));
        }
      }

      @Override
      public List<Fate> held() {
        return entries.stream()
            .map(each -> effects.held(each.side, each.tuple, List.of(alone(each))))
            .toList();
      }
    };
  }

  @Override
  List<Output> couldGive(int side, Stamped tuple) {
    return windows.of(tuple.timestamp()).stream()
        .map(span -> alone(new Entry(side, tuple, span)))
        .toList();
  }

  @Override
  boolean waitsForWatermarks() {
    return true;
  }

  @Override
  Order orderOfOutput(Order arriving) {
    return Order.NONE;
  }
}
