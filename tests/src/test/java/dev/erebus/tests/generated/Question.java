package dev.erebus.tests.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A question, as words for the command and as a test for the model.
 *
 * @param from the first timestamp of its range, or null
 * @param to the timestamp just after its range, or null
 * @param isRangeInPredicate whether the range is given by {@code rowtime} and not by options
 */
record Question(Sink sink, Condition condition, Long from, Long to, boolean isRangeInPredicate) {
  record Condition(String text, Predicate<Row> test) {
    Condition and(Condition other) {
      return new Condition(text + " AND " + other.text, test.and(other.test));
    }

    Condition or(Condition other) {
      return new Condition("(" + text + " OR " + other.text + ")", test.or(other.test));
    }
  }

  /** A question that this result would answer, or now and then one that it just misses. */
  static Question about(Sink sink, Stamped result, Dice dice) {
    Row row = result.row();
    Condition condition =
        switch (dice.between(0, 5)) {
          case 0 -> exact(row, dice);
          case 1 -> exact(row, dice).and(loose(row, dice));
          case 2 -> exact(row, dice).or(exact(row.companion(), dice)).and(loose(row, dice));
          case 3 -> loose(row, dice).and(loose(row, dice));
          default -> exact(row, dice).and(exact(row, dice)).and(exact(row, dice));
        };
    long time = result.timestamp();
    if (time == Long.MIN_VALUE || dice.oneIn(3)) {
      return new Question(sink, condition, null, null, false);
    }
    Long from = dice.oneOf(null, time, time, time - dice.between(1, 40), time + 1);
    Long to =
        dice.oneOf(null, time + 1, time + 1, time + dice.between(2, 40), time, time + 100_000);
    boolean isEmpty = from != null && to != null && from >= to;
    return new Question(sink, condition, isEmpty ? null : from, to, dice.oneIn(4));
  }

  private static Condition exact(Row wanted, Dice dice) {
    Condition id = new Condition("id = " + wanted.id(), row -> row.id() == wanted.id());
    Condition amount =
        new Condition("amount = " + wanted.amount(), row -> row.amount() == wanted.amount());
    return dice.oneOf(
        id,
        id,
        amount,
        amount,
        new Condition("key = " + wanted.key(), row -> row.key() == wanted.key()),
        new Condition("tag = '" + wanted.tag() + "'", row -> row.tag().equals(wanted.tag())),
        new Condition("time = " + wanted.time(), row -> row.time() == wanted.time()));
  }

  private static Condition loose(Row wanted, Dice dice) {
    int amount = wanted.amount();
    int id = wanted.id();
    String initial = wanted.tag().substring(0, 1);
    return dice.oneOf(
        new Condition("amount >= " + amount, row -> row.amount() >= amount),
        new Condition("NOT amount > " + amount, row -> row.amount() <= amount),
        new Condition("amount % 3 = " + amount % 3, row -> row.amount() % 3 == amount % 3),
        new Condition(
            "id BETWEEN " + (id - 2) + " AND " + (id + 2), row -> Math.abs(row.id() - id) <= 2),
        new Condition(
            "id + amount = " + (id + amount), row -> row.id() + row.amount() == id + amount),
        new Condition("key IN (" + wanted.key() + ", 7)", row -> row.key() == wanted.key()),
        new Condition("tag LIKE '" + initial + "%'", row -> row.tag().startsWith(initial)));
  }

  boolean isMetBy(Stamped result) {
    return condition.test().test(result.row()) && spans(result.timestamp());
  }

  boolean spans(long timestamp) {
    return (from == null || timestamp >= from) && (to == null || timestamp < to);
  }

  boolean hasRange() {
    return from != null || to != null;
  }

  /** What follows {@code erebus ask}. */
  String[] arguments() {
    StringBuilder predicate = new StringBuilder(condition.text());
    List<String> words = new ArrayList<>(List.of("--of", sink.name, "--limit", "all"));
    if (isRangeInPredicate) {
      predicate.append(from == null ? "" : " AND rowtime >= " + from);
      predicate.append(to == null ? "" : " AND rowtime < " + to);
    } else {
      words.addAll(from == null ? List.of() : List.of("--from", from.toString()));
      words.addAll(to == null ? List.of() : List.of("--to", to.toString()));
    }
    words.add(0, predicate.toString());
    return words.toArray(String[]::new);
  }

  @Override
  public String toString() {
    return Stream.of(arguments())
        .map(word -> word.contains(" ") ? '"' + word + '"' : word)
        .collect(Collectors.joining(" ", "erebus ask ", ""));
  }
}
