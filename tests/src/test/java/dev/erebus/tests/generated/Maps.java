package dev.erebus.tests.generated;

import static dev.erebus.tests.generated.Stateless.Trait.CHANGES_INPUT;
import static dev.erebus.tests.generated.Stateless.Trait.CHANGES_KEY;
import static dev.erebus.tests.generated.Stateless.Trait.PASSES_INPUT;

import dev.erebus.tests.generated.Stateless.Trait;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.MapFunction;

/** Maps: plain, branching, in place, and beyond what inference reads. */
final class Maps {
  private Maps() {}

  static Stateless any(Dice dice) {
    int factor = dice.between(-1, 3);
    int more = dice.between(1, 9);
    int limit = dice.between(5, 14);
    return dice.oneOf(
        map(
            "amount * " + factor + " + " + more,
            item -> item.withAmount(item.amount * factor + more),
            row -> row.withAmount(row.amount() * factor + more)),
        map(
            "amount > " + limit + " ? amount / 2 and tag 'big' : as it is",
            item ->
                item.amount > limit
                    ? new Item(item.id, item.key, item.amount / 2, "big", item.time)
                    : item,
            row -> row.amount() > limit ? row.withAmount(row.amount() / 2).withTag("big") : row,
            PASSES_INPUT),
        map(
            "key = floorMod(amount, 3), tag + key",
            item ->
                new Item(
                    item.id,
                    Math.floorMod(item.amount, 3),
                    item.amount,
                    item.tag + item.key,
                    item.time),
            row -> row.withKey(Math.floorMod(row.amount(), 3)).withTag(row.tag() + row.key()),
            CHANGES_KEY),
        map(
            "amount += id % " + limit + " in place",
            item -> {
              item.add(item.id % limit);
              return item;
            },
            row -> row.plus(row.id() % limit),
            CHANGES_INPUT,
            PASSES_INPUT),
        map(
            "amount + " + more + " by a stream",
            item -> item.withAmount(IntStream.of(item.amount, more).sum()),
            row -> row.plus(more)));
  }

  static Stateless throwing(int poison) {
    return map(
            "throws on id " + poison + ", amount + 1",
            item -> Poison.checked(item, poison).withAmount(item.amount + 1),
            row -> row.plus(1))
        .throwingOn(row -> row.id() == poison);
  }

  private static Stateless map(
      String text, MapFunction<Item, Item> code, UnaryOperator<Row> model, Trait... traits) {
    return new Stateless(
        "map",
        text,
        items -> items.map(code, Item.TYPE),
        row -> List.of(Part.always(model.apply(row))),
        traits);
  }
}
