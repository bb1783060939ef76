package dev.erebus.tests.generated;

import static dev.erebus.tests.generated.Stateless.Trait.CHANGES_INPUT;
import static dev.erebus.tests.generated.Stateless.Trait.PASSES_INPUT;
import static dev.erebus.tests.generated.Stateless.Trait.SENDS_ASIDE;

import dev.erebus.tests.generated.Stateless.Trait;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;

/** FlatMaps, and process functions with no key. */
final class FlatMaps {
  private FlatMaps() {}

  static Stateless any(Dice dice) {
    int least = dice.between(1, 8);
    int divisor = dice.between(3, 5);
    int more = dice.between(1, 9);
    return dice.oneOf(
        flatMap(
            "if amount > " + least + ": amount + " + more,
            (item, out) -> {
              if (item.amount > least) {
                out.collect(item.withAmount(item.amount + more));
              }
            },
            row -> List.of(Part.when(row.amount() > least, row.plus(more)))),
        flatMap(
            "amount *= 3 in place, and gives it if id % " + divisor + " != 0",
            (item, out) -> {
              item.amount *= 3;
              if (item.id % divisor != 0) {
                out.collect(item);
              }
            },
            row -> List.of(Part.when(row.id() % divisor != 0, row.withAmount(row.amount() * 3))),
            CHANGES_INPUT,
            PASSES_INPUT),
        flatMap(
            "swallows the exception if amount <= " + least + ", then clears its input",
            (item, out) -> {
              Item valid;
              try {
                valid = validated(item, least);
              } catch (IllegalArgumentException e) {
                item.amount = -1;
                item.tag = "invalid";
                return;
              }
              out.collect(valid);
            },
            row -> List.of(Part.when(row.amount() > least, row)),
            CHANGES_INPUT),
        flatMap(
            "if id % " + divisor + " != 2: itself, and amount + " + more,
            (item, out) -> {
              if (item.id % divisor != 2) {
                out.collect(item.withAmount(item.amount));
                out.collect(item.withAmount(item.amount + more));
              }
            },
            row ->
                List.of(
                    Part.when(row.id() % divisor != 2, row),
                    Part.when(row.id() % divisor != 2, row.plus(more)))),
        flatMap(
            "itself if amount > " + least + ", and amount + 100 if id is even",
            (item, out) -> {
              if (item.amount > least) {
                out.collect(item.withAmount(item.amount));
              }
              if (item.id % 2 == 0) {
                out.collect(item.withAmount(item.amount + 100));
              }
            },
            row ->
                List.of(
                    Part.when(row.amount() > least, row),
                    Part.when(row.id() % 2 == 0, row.plus(100)))),
        flatMap(
            "in a loop, amount and amount + 1 if above " + least,
            (item, out) -> {
              for (int step = 0; step < 2; step++) {
                if (item.amount + step > least) {
                  out.collect(item.withAmount(item.amount + step));
                }
              }
            },
            row ->
                List.of(
                    Part.when(row.amount() > least, row),
                    Part.when(row.amount() + 1 > least, row.plus(1)))));
  }

  static Stateless anyProcess(Dice dice) {
    int limit = dice.between(4, 12);
    int divisor = dice.between(3, 5);
    return dice.oneOf(
        process(
            "main if amount > " + limit + ", else aside",
            new ProcessFunction<>() {
              @Override
              public void processElement(Item item, Context context, Collector<Item> out) {
                if (item.amount > limit) {
                  out.collect(item);
                } else {
                  context.output(Item.ASIDE, item);
                }
              }
            },
            row ->
                List.of(
                    Part.when(row.amount() > limit, row), Part.aside(row.amount() <= limit, row)),
            PASSES_INPUT,
            SENDS_ASIDE),
        process(
            "aside amount + 50 if id % " + divisor + " == 0, and main if amount > " + limit / 2,
            new ProcessFunction<>() {
              @Override
              public void processElement(Item item, Context context, Collector<Item> out) {
                if (item.id % divisor == 0) {
                  context.output(Item.ASIDE, item.withAmount(item.amount + 50));
                }
                if (item.amount > limit / 2) {
                  out.collect(item);
                }
              }
            },
            row ->
                List.of(
                    Part.aside(row.id() % divisor == 0, row.plus(50)),
                    Part.when(row.amount() > limit / 2, row)),
            PASSES_INPUT,
            SENDS_ASIDE),
        process(
            "main if id % " + divisor + " != 0, else aside with tag = 'bad' in place",
            new ProcessFunction<>() {
              @Override
              public void processElement(Item item, Context context, Collector<Item> out) {
                if (item.id % divisor != 0) {
                  out.collect(item);
                } else {
                  item.tag = "bad";
                  context.output(Item.ASIDE, item);
                }
              }
            },
            row ->
                List.of(
                    Part.when(row.id() % divisor != 0, row),
                    Part.aside(row.id() % divisor == 0, row.withTag("bad"))),
            CHANGES_INPUT,
            PASSES_INPUT,
            SENDS_ASIDE));
  }

  static Stateless throwing(int poison) {
    return flatMap(
            "throws on id " + poison + ", gives it if amount != 3",
            (item, out) -> {
              if (Poison.checked(item, poison).amount != 3) {
                out.collect(item);
              }
            },
            row -> List.of(Part.when(row.amount() != 3, row)),
            PASSES_INPUT)
        .throwingOn(row -> row.id() == poison);
  }

  private static Item validated(Item item, int least) {
    if (item.amount <= least) {
      throw new IllegalArgumentException("too little");
    }
    return item.withAmount(item.amount);
  }

  private static Stateless flatMap(
      String text,
      FlatMapFunction<Item, Item> code,
      Function<Row, List<Part>> model,
      Trait... traits) {
    return new Stateless("flatMap", text, items -> items.flatMap(code, Item.TYPE), model, traits);
  }

  private static Stateless process(
      String text,
      ProcessFunction<Item, Item> code,
      Function<Row, List<Part>> model,
      Trait... traits) {
    return new Stateless("process", text, items -> items.process(code, Item.TYPE), model, traits);
  }
}
