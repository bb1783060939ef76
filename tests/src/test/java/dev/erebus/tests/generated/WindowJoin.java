package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Fate.Reason;
import dev.erebus.tests.generated.Windows.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.api.common.functions.FlatJoinFunction;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.JoinedStreams;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;

/** A join on tumbling or sliding windows. */
final class WindowJoin extends Join {
  private final Windows windows;

  WindowJoin(Windows windows, Integer least) {
    super(windows.toString(), least);
    this.windows = windows;
  }

  @Override
  String kind() {
    return "window join";
  }

  @Override
  DataStream<Item> addTo(List<DataStream<Item>> streams) {
    JoinedStreams.WithWindow<Item, Item, Integer, TimeWindow> pairs =
        streams
            .get(0)
            .join(streams.get(1))
            .where(item -> item.key, Types.INT)
            .equalTo(item -> item.key, Types.INT)
            .window(windows.assigner());
    if (least == null) {
      JoinFunction<Item, Item, Item> always = Join::joined;
      return pairs.apply(always, Item.TYPE);
    }
    int limit = least;
    FlatJoinFunction<Item, Item, Item> sometimes =
        (left, right, out) -> {
          if (left.amount + right.amount > limit) {
            out.collect(joined(left, right));
          }
        };
    return pairs.apply(sometimes, Item.TYPE);
  }

  @Override
  State start(Model.Effects effects) {
    return new Panes(effects);
  }

  @Override
  List<Output> couldGive(int side, Stamped tuple) {
    return couldGiveIn(windows.of(tuple.timestamp()), side, tuple.row());
  }

  private List<Output> couldGiveIn(List<Span> spans, int side, Row row) {
    return spans.stream().map(span -> pair(side, row, row.companion()).at(span.last())).toList();
  }

  /** A tuple, and its windows that have yet to fire. */
  private static final class Entry {
    private final int side;
    private final Stamped tuple;
    private final List<Span> open;
    private boolean isMatched;

    Entry(int side, Stamped tuple) {
      this.side = side;
      this.tuple = tuple;
      open = new ArrayList<>();
    }
  }

  private final class Panes implements State {
    private final Model.Effects effects;
    private final List<Entry> entries = new ArrayList<>();

    Panes(Model.Effects effects) {
      this.effects = effects;
    }

    @Override
    public void take(int side, Stamped tuple) {
      Entry entry = new Entry(side, tuple);
      List<Span> missed = new ArrayList<>();
      for (Span span : windows.of(tuple.timestamp())) {
        (span.last() <= effects.watermark() ? missed : entry.open).add(span);
      }
      if (!missed.isEmpty()) {
        effects.drop(side, Reason.LATE, tuple, couldGiveIn(missed, side, tuple.row()));
      }
      if (!entry.open.isEmpty()) {
        entries.add(entry);
      }
    }

    @Override
    public void advance(long watermark) {
      List<Span> due =
          entries.stream()
              .flatMap(entry -> entry.open.stream())
              .filter(span -> span.last() <= watermark)
              .distinct()
              .toList();
      for (Span span : due) {
        entries.stream()
            .filter(entry -> entry.open.contains(span))
            .collect(Collectors.groupingBy(entry -> entry.tuple.row().key()))
            .values()
            .forEach(pane -> fire(span, pane));
      }
      for (Entry entry : entries) {
        entry.open.removeAll(due);
        if (entry.open.isEmpty() && !entry.isMatched) {
          effects.drop(
              entry.side, Reason.UNMATCHED, entry.tuple, couldGive(entry.side, entry.tuple));
        }
      }
      entries.removeIf(entry -> entry.open.isEmpty());
    }

    private void fire(Span span, List<Entry> pane) {
      List<Part> parts = new ArrayList<>();
      pane.stream()
          .filter(left -> left.side == 0)
          .forEach(left -> parts.addAll(pairsOf(left, pane)));
      if (parts.isEmpty()) {
        return;
      }
      effects.give(parts, span.last());
      for (Entry entry : pane) {
        entry.isMatched = true;
        Row row = entry.tuple.row();
        List<Output> instead = Part.outputsOf(row, pairsOf(entry, pane), span.last());
        effects.dropIfSilent(entry.side, Reason.NO_OUTPUT, row.at(span.last()), parts, instead);
      }
    }

    private List<Part> pairsOf(Entry own, List<Entry> pane) {
      return pane.stream()
          .filter(other -> other.side != own.side)
          .map(other -> pair(own.side, own.tuple.row(), other.tuple.row()))
          .toList();
    }

    @Override
    public List<Fate> held() {
      return entries.stream()
          .map(
              each ->
                  effects.held(
                      each.side, each.tuple, couldGiveIn(each.open, each.side, each.tuple.row())))
          .toList();
    }
  }
}
