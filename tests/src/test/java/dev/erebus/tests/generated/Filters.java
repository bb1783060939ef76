package dev.erebus.tests.generated;

import static dev.erebus.tests.generated.Stateless.Trait.CHANGES_INPUT;
import static dev.erebus.tests.generated.Stateless.Trait.PASSES_INPUT;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.api.common.functions.FilterFunction;

/** Filters, some of which change their tuple. */
final class Filters {
  private Filters() {}

  static Stateless any(Dice dice) {
    int least = dice.between(1, 8);
    int divisor = dice.between(3, 5);
    int key = dice.between(0, 2);
    int more = dice.between(1, 9);
    String tag = dice.oneOf("a", "b", "c");
    return dice.oneOf(
        pure("amount > " + least, item -> item.amount > least, row -> row.amount() > least),
        pure("key != " + key, item -> item.key != key, row -> row.key() != key),
        pure(
            "id % " + divisor + " != 0 && (tag != 'c' || amount < 10)",
            item -> item.id % divisor != 0 && (!item.tag.equals("c") || item.amount < 10),
            row -> row.id() % divisor != 0 && (!row.tag().equals("c") || row.amount() < 10)),
        pure(
            "tag != captured '" + tag + "'",
            item -> !tag.equals(item.tag),
            row -> !tag.equals(row.tag())),
        changing(
            "amount += " + more + ", then amount > " + (least + more),
            item -> {
              item.add(more);
              return item.amount > least + more;
            },
            row -> Part.when(row.amount() > least, row.plus(more))),
        changing(
            "amount < " + (10 + least) + ", then amount += 20 through a list and a lambda",
            item -> {
              boolean isSmall = item.amount < 10 + least;
              List.of(item).forEach(each -> each.amount += 20);
              return isSmall;
            },
            row -> Part.when(row.amount() < 10 + least, row.plus(20))),
        changing(
            "tag to upper case through a map, then id % " + divisor + " != 1",
            item -> {
              Map<Integer, Item> byId = new HashMap<>();
              byId.put(item.id, item);
              for (Item each : byId.values()) {
                each.tag = each.tag.toUpperCase(Locale.ROOT);
              }
              return item.id % divisor != 1;
            },
            row ->
                Part.when(
                    row.id() % divisor != 1, row.withTag(row.tag().toUpperCase(Locale.ROOT)))));
  }

  static Stateless throwing(int poison) {
    return pure(
            "throws on id " + poison + ", amount != 3",
            item -> Poison.checked(item, poison).amount != 3,
            row -> row.amount() != 3)
        .throwingOn(row -> row.id() == poison);
  }

  private static Stateless pure(String text, FilterFunction<Item> code, Predicate<Row> keeps) {
    return new Stateless(
        "filter",
        text,
        items -> items.filter(code),
        row -> List.of(Part.when(keeps.test(row), row)),
        PASSES_INPUT);
  }

  private static Stateless changing(
      String text, FilterFunction<Item> code, Function<Row, Part> model) {
    return new Stateless(
        "filter",
        text,
        items -> items.filter(code),
        row -> List.of(model.apply(row)),
        PASSES_INPUT,
        CHANGES_INPUT);
  }
}
