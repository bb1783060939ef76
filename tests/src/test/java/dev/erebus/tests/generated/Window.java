package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Fate.Reason;
import dev.erebus.tests.generated.Flow.Order;
import dev.erebus.tests.generated.WindowFunction.Keeps;
import dev.erebus.tests.generated.Windows.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.WindowedStream;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;

/** A keyed window in event time. */
final class Window extends Keyed {
  private final Windows windows;
  private final int lateness;
  private final boolean sendsLateAside;
  private final WindowFunction function;

  private Window(Windows windows, int lateness, boolean sendsLateAside, WindowFunction function) {
    super(
        "%s, lateness %d%s, %s"
            .formatted(
                windows, lateness, sendsLateAside ? ", late aside" : "", function.description()));
    this.windows = windows;
    this.lateness = lateness;
    this.sendsLateAside = sendsLateAside;
    this.function = function;
  }

  /** Sessions, and windows that fire again for a late tuple, need each key's tuples in order. */
  static Window any(Dice dice, boolean isOrdered) {
    Windows windows =
        isOrdered && dice.oneIn(3)
            ? Windows.sessions(dice)
            : dice.oneOf(Windows.tumbling(dice), Windows.sliding(dice));
    int lateness = isOrdered && dice.oneIn(3) ? dice.between(5, 30) : 0;
    WindowFunction function =
        WindowFunction.any(
            dice, isOrdered && !windows.areSessions(), !windows.areSliding() && lateness == 0);
    return new Window(windows, lateness, !function.sendsAside() && dice.oneIn(4), function);
  }

  @Override
  String kind() {
    return (function.keeps() == Keeps.EVICTED ? "evicting" : windows.kind()) + " window";
  }

  @Override
  DataStream<Item> addTo(KeyedStream<Item, Integer> items) {
    WindowedStream<Item, Integer, TimeWindow> windowed =
        items.window(windows.assigner()).allowedLateness(Duration.ofMillis(lateness));
    return function
        .code()
        .apply(sendsLateAside ? windowed.sideOutputLateData(Item.ASIDE) : windowed);
  }

  @Override
  State startKeyed(Model.Effects effects) {
    return new Panes(effects);
  }

  @Override
  List<Output> couldGiveKeyed(Stamped tuple) {
    List<Output> outputs = new ArrayList<>(couldGiveIn(windows.of(tuple.timestamp()), tuple.row()));
    if (sendsLateAside) {
      outputs.add(new Output(ASIDE, tuple));
    }
    return outputs;
  }

  private List<Output> couldGiveIn(List<Span> spans, Row row) {
    List<Output> outputs = new ArrayList<>();
    for (Span span : spans) {
      for (List<Row> rows : List.of(List.of(row), List.of(row, row.companion()))) {
        outputs.addAll(Part.outputsOf(row, function.model().apply(rows, span.end()), span.last()));
      }
    }
    return outputs;
  }

  @Override
  boolean waitsForWatermarks() {
    return true;
  }

  @Override
  int lateness() {
    return lateness;
  }

  @Override
  boolean blursTime() {
    return windows.areSessions();
  }

  @Override
  boolean hasSideOutput() {
    return sendsLateAside || function.sendsAside();
  }

  @Override
  boolean sharesOutput() {
    return windows.areSliding() || lateness > 0;
  }

  /** Windows of different keys that end together fire in any order. */
  @Override
  Order orderOfOutput(Order arriving) {
    return arriving.atMost(Order.BY_KEY);
  }

  /** One key's tuples in one window. */
  private static final class Pane {
    private final int key;
    private final List<Stamped> tuples = new ArrayList<>();
    private Span span;
    private boolean isDue = true;

    Pane(int key, Span span) {
      this.key = key;
      this.span = span;
    }

    List<Row> rows() {
      return tuples.stream().map(Stamped::row).toList();
    }
  }

  private final class Panes implements State {
    private final Model.Effects effects;
    private final List<Pane> panes = new ArrayList<>();

    Panes(Model.Effects effects) {
      this.effects = effects;
    }

    @Override
    public void take(int side, Stamped tuple) {
      List<Span> assigned = windows.of(tuple.timestamp());
      List<Span> missed = new ArrayList<>();
      for (Span span : assigned) {
        Pane pane = paneFor(tuple.row().key(), span);
        if (pane.span.last() + lateness <= effects.watermark()) {
          panes.remove(pane);
          missed.add(span);
        } else {
          add(pane, tuple);
        }
      }
      boolean goesAside = sendsLateAside && missed.size() == assigned.size();
      if (goesAside) {
        effects.give(new Output(ASIDE, tuple));
      }
      if (!missed.isEmpty()) {
        Set<Integer> reached = goesAside ? Set.of(ASIDE) : Set.of();
        effects.drop(0, Reason.LATE, tuple, couldGiveIn(missed, tuple.row()), reached);
      }
    }

    /** Sessions that overlap or touch become one. */
    private Pane paneFor(int key, Span span) {
      Pane merged = new Pane(key, span);
      for (Pane pane : List.copyOf(panes)) {
        boolean touches = pane.span.start() <= span.end() && span.start() <= pane.span.end();
        if (pane.key == key && (windows.areSessions() ? touches : pane.span.equals(span))) {
          panes.remove(pane);
          merged.tuples.addAll(pane.tuples);
          merged.span =
              new Span(
                  Math.min(merged.span.start(), pane.span.start()),
                  Math.max(merged.span.end(), pane.span.end()));
        }
      }
      panes.add(merged);
      return merged;
    }

    private void add(Pane pane, Stamped tuple) {
      if (function.keeps() == Keeps.GREATEST && !pane.tuples.isEmpty()) {
        Row best = WindowFunction.greatest(pane.rows());
        Stamped loser =
            (tuple.row().amount() > best.amount() ? best : tuple.row()).at(pane.span.last());
        effects.drop(0, Reason.SUPERSEDED, loser, List.of(new Output(MAIN, loser)));
      }
      pane.tuples.add(tuple);
      if (pane.span.last() <= effects.watermark()) {
        fire(pane);
      }
    }

    @Override
    public void advance(long watermark) {
      panes.sort(Comparator.comparingLong(pane -> pane.span.end()));
      panes.stream()
          .filter(pane -> pane.isDue && pane.span.last() <= watermark)
          .forEach(this::fire);
      panes.removeIf(pane -> pane.span.last() + lateness <= watermark);
    }

    private void fire(Pane pane) {
      pane.isDue = false;
      long last = pane.span.last();
      List<Part> parts = function.model().apply(pane.rows(), pane.span.end());
      effects.give(parts, last);
      if (function.keeps() == Keeps.EVICTED) {
        for (Stamped evicted : pane.tuples.subList(0, Math.max(0, pane.tuples.size() - 2))) {
          effects.drop(0, Reason.UNSEEN, evicted, couldGiveIn(List.of(pane.span), evicted.row()));
        }
      }
      long stamp = windows.areSessions() ? pane.span.end() - windows.size() : last;
      List<Row> shown =
          switch (function.keeps()) {
            case TUPLES -> pane.rows();
            case MERGED -> List.of(WindowFunction.merged(pane.rows()));
            case GREATEST, EVICTED -> List.of();
            case NO_TUPLE -> Collections.singletonList(null);
          };
      for (Row row : shown) {
        effects.dropIfSilent(
            0, Reason.NO_OUTPUT, new Stamped(row, stamp), parts, Part.outputsOf(row, parts, last));
      }
    }

    @Override
    public List<Fate> held() {
      List<Fate> held = new ArrayList<>();
      for (Pane pane : panes.stream().filter(each -> each.isDue).toList()) {
        List<Part> parts = function.model().apply(pane.rows(), pane.span.end());
        for (Stamped tuple : pane.tuples) {
          held.add(effects.held(0, tuple, Part.outputsOf(tuple.row(), parts, pane.span.last())));
        }
      }
      return held;
    }
  }
}
