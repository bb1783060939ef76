package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Fate.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;

/** A rolling aggregate, which needs each key's tuples in order. */
final class Rolling extends Keyed {
  private final Function<KeyedStream<Item, Integer>, DataStream<Item>> code;
  private final BinaryOperator<Row> combine;

  /** Whether the result is one of the two tuples, and the other is superseded. */
  private final boolean selects;

  private Rolling(
      String description,
      boolean selects,
      Function<KeyedStream<Item, Integer>, DataStream<Item>> code,
      BinaryOperator<Row> combine) {
    super(description);
    this.code = code;
    this.combine = combine;
    this.selects = selects;
  }

  static Rolling any(Dice dice) {
    return dice.oneOf(
        new Rolling("sum", false, items -> items.sum("amount"), (a, b) -> a.plus(b.amount())),
        new Rolling(
            "max",
            false,
            items -> items.max("amount"),
            (a, b) -> a.withAmount(Math.max(a.amount(), b.amount()))),
        new Rolling(
            "reduce into the newer tuple",
            false,
            items ->
                items.reduce(
                    (older, newer) -> {
                      newer.add(older.amount);
                      return newer;
                    }),
            (a, b) -> b.plus(a.amount())),
        new Rolling(
            "maxBy",
            true,
            items -> items.maxBy("amount"),
            (a, b) -> b.amount() > a.amount() ? b : a),
        new Rolling(
            "minBy",
            true,
            items -> items.minBy("amount"),
            (a, b) -> b.amount() < a.amount() ? b : a));
  }

  @Override
  String kind() {
    return selects ? "rolling choice" : "rolling aggregate";
  }

  @Override
  DataStream<Item> addTo(KeyedStream<Item, Integer> items) {
    return code.apply(items);
  }

  @Override
  State startKeyed(Model.Effects effects) {
    Map<Integer, Row> byKey = new HashMap<>();
    return (side, tuple) -> {
      Row earlier = byKey.get(tuple.row().key());
      Row result = byKey.merge(tuple.row().key(), tuple.row(), combine);
      effects.give(new Output(MAIN, result.at(tuple.timestamp())));
      if (selects && earlier != null && result.amount() == earlier.amount()) {
        effects.drop(side, Reason.SUPERSEDED, tuple, couldGiveKeyed(tuple));
      }
    };
  }

  @Override
  List<Output> couldGiveKeyed(Stamped tuple) {
    Row row = tuple.row();
    Stream<Row> results =
        selects
            ? Stream.of(row)
            : Stream.of(
                row, combine.apply(row, row.companion()), combine.apply(row.companion(), row));
    return results.map(result -> new Output(MAIN, result.at(tuple.timestamp()))).toList();
  }

  @Override
  boolean blursTime() {
    return true;
  }

  @Override
  boolean sharesOutput() {
    return true;
  }
}
