package dev.erebus.tests.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.WindowedStream;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.evictors.CountEvictor;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/**
 * What a window operator does with a window's tuples.
 *
 * @param model takes those tuples, in the order of their arrival, and the window's end
 */
record WindowFunction(
    String description,
    Keeps keeps,
    Function<WindowedStream<Item, Integer, TimeWindow>, DataStream<Item>> code,
    BiFunction<List<Row>, Long, List<Part>> model,
    boolean sendsAside) {

  /** What Flink holds of a window, and so what can be shown of one that gave nothing. */
  enum Keeps {
    TUPLES,
    /** The tuple that {@link #merged} makes. */
    MERGED,
    /** The tuple with the greatest amount. Each of the others is superseded. */
    GREATEST,
    NO_TUPLE,
    /** All of them, for an evictor, so that what becomes of them is not seen. */
    EVICTED
  }

  /**
   * @param isOrdered whether a window's tuples are sure to be in the model's order
   * @param mayChange whether each tuple is in one window, which fires once
   */
  static WindowFunction any(Dice dice, boolean isOrdered, boolean mayChange) {
    int least = dice.between(4, 16);
    List<WindowFunction> choices =
        new ArrayList<>(
            List.of(reduce(), reduceThenTest(least), count(), sum(least), route(least)));
    if (isOrdered) {
      choices.addAll(List.of(maxBy(), maxBy(), each(least / 2)));
    }
    if (isOrdered && mayChange) {
      choices.addAll(List.of(lastTwo(), lastTwo()));
    }
    if (mayChange) {
      choices.addAll(List.of(doubling(least), doubling(least)));
    }
    return dice.from(choices);
  }

  /** The least id, the sum of the amounts and the latest time, which no order changes. */
  static Row merged(List<Row> rows) {
    if (rows.size() == 1) {
      return rows.get(0);
    }
    return new Row(
        rows.stream().mapToInt(Row::id).min().orElseThrow(),
        rows.get(0).key(),
        total(rows),
        "many",
        rows.stream().mapToLong(Row::time).max().orElseThrow());
  }

  /** The first of those with the greatest amount. */
  static Row greatest(List<Row> rows) {
    return rows.stream().reduce((a, b) -> b.amount() > a.amount() ? b : a).orElseThrow();
  }

  private static int total(List<Row> rows) {
    return rows.stream().mapToInt(Row::amount).sum();
  }

  private static Row summary(List<Row> rows, int amount, long end) {
    return new Row(rows.size(), rows.get(0).key(), amount, "sum", end);
  }

  private static Item merge(Item a, Item b) {
    return new Item(
        Math.min(a.id, b.id), a.key, a.amount + b.amount, "many", Math.max(a.time, b.time));
  }

  private static WindowFunction reduce() {
    return new WindowFunction(
        "reduce",
        Keeps.MERGED,
        windows -> windows.reduce(WindowFunction::merge),
        (rows, end) -> List.of(Part.always(merged(rows))),
        false);
  }

  private static WindowFunction reduceThenTest(int least) {
    ProcessWindowFunction<Item, Item, Integer, TimeWindow> test =
        new ProcessWindowFunction<>() {
          @Override
          public void process(
              Integer key, Context context, Iterable<Item> items, Collector<Item> out) {
            Item merged = items.iterator().next();
            if (merged.amount > least) {
              out.collect(merged.withAmount(merged.amount - least));
            }
          }
        };
    return new WindowFunction(
        "reduce, then amount - " + least + " if that is positive",
        Keeps.MERGED,
        windows -> windows.reduce(WindowFunction::merge, test, Item.TYPE),
        (rows, end) -> List.of(Part.when(total(rows) > least, merged(rows).plus(-least))),
        false);
  }

  private static WindowFunction maxBy() {
    return new WindowFunction(
        "maxBy",
        Keeps.GREATEST,
        windows -> windows.maxBy("amount"),
        (rows, end) -> List.of(Part.always(greatest(rows)).of(greatest(rows))),
        false);
  }

  private static WindowFunction lastTwo() {
    return new WindowFunction(
        "evict all but the last two, and reduce",
        Keeps.EVICTED,
        windows -> windows.evictor(CountEvictor.of(2)).reduce(WindowFunction::merge),
        (rows, end) ->
            List.of(Part.always(merged(rows.subList(Math.max(0, rows.size() - 2), rows.size())))),
        false);
  }

  private static WindowFunction count() {
    AggregateFunction<Item, Integer, Integer> counting =
        new AggregateFunction<>() {
          @Override
          public Integer createAccumulator() {
            return 0;
          }

          @Override
          public Integer add(Item item, Integer count) {
            return count + 1;
          }

          @Override
          public Integer getResult(Integer count) {
            return count;
          }

          @Override
          public Integer merge(Integer a, Integer b) {
            return a + b;
          }
        };
    ProcessWindowFunction<Integer, Item, Integer, TimeWindow> test =
        new ProcessWindowFunction<>() {
          @Override
          public void process(
              Integer key, Context context, Iterable<Integer> counts, Collector<Item> out) {
            int count = counts.iterator().next();
            if (count != 2) {
              out.collect(new Item(count, key, count, "sum", context.window().getEnd()));
            }
          }
        };
    return new WindowFunction(
        "aggregate a count, and give it unless it is 2",
        Keeps.NO_TUPLE,
        windows -> windows.aggregate(counting, test, Types.INT, Types.INT, Item.TYPE),
        (rows, end) -> List.of(Part.when(rows.size() != 2, summary(rows, rows.size(), end))),
        false);
  }

  private static WindowFunction sum(int least) {
    return process(
        "the sum, if above " + least,
        new ProcessWindowFunction<>() {
          @Override
          public void process(
              Integer key, Context context, Iterable<Item> items, Collector<Item> out) {
            int count = 0;
            int sum = 0;
            for (Item item : items) {
              count++;
              sum += item.amount;
            }
            if (sum > least) {
              out.collect(new Item(count, key, sum, "sum", context.window().getEnd()));
            }
          }
        },
        (rows, end) -> List.of(Part.when(total(rows) > least, summary(rows, total(rows), end))),
        false);
  }

  private static WindowFunction route(int least) {
    return process(
        "the greatest amount, main if above " + least + ", else aside",
        new ProcessWindowFunction<>() {
          @Override
          public void process(
              Integer key, Context context, Iterable<Item> items, Collector<Item> out) {
            int count = 0;
            int most = Integer.MIN_VALUE;
            for (Item item : items) {
              count++;
              most = Math.max(most, item.amount);
            }
            Item result = new Item(count, key, most, "sum", context.window().getEnd());
            if (most > least) {
              out.collect(result);
            } else {
              context.output(Item.ASIDE, result);
            }
          }
        },
        (rows, end) -> {
          Row result = summary(rows, greatest(rows).amount(), end);
          boolean isMain = result.amount() > least;
          return List.of(Part.when(isMain, result), Part.aside(!isMain, result));
        },
        true);
  }

  private static WindowFunction each(int least) {
    return process(
        "each tuple with amount > " + least,
        new ProcessWindowFunction<>() {
          @Override
          public void process(
              Integer key, Context context, Iterable<Item> items, Collector<Item> out) {
            for (Item item : items) {
              if (item.amount > least) {
                out.collect(item);
              }
            }
          }
        },
        (rows, end) ->
            rows.stream().map(row -> Part.when(row.amount() > least, row).of(row)).toList(),
        false);
  }

  private static WindowFunction doubling(int least) {
    return process(
        "doubles each amount in place, and gives the greatest if above " + 2 * least,
        new ProcessWindowFunction<>() {
          @Override
          public void process(
              Integer key, Context context, Iterable<Item> items, Collector<Item> out) {
            int count = 0;
            int most = Integer.MIN_VALUE;
            for (Item item : items) {
              item.amount *= 2;
              count++;
              most = Math.max(most, item.amount);
            }
            if (most > 2 * least) {
              out.collect(new Item(count, key, most, "sum", context.window().getEnd()));
            }
          }
        },
        (rows, end) -> {
          int most = greatest(rows).amount();
          return List.of(Part.when(most > least, summary(rows, 2 * most, end)));
        },
        false);
  }

  private static WindowFunction process(
      String description,
      ProcessWindowFunction<Item, Item, Integer, TimeWindow> code,
      BiFunction<List<Row>, Long, List<Part>> model,
      boolean sendsAside) {
    return new WindowFunction(
        description, Keeps.TUPLES, windows -> windows.process(code, Item.TYPE), model, sendsAside);
  }
}
