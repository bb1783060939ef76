package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Flow.Order;

/** What the two kinds of join share: the key, and what is made of a pair. */
abstract class Join extends Operator {
  /** A pair gives output only if its amounts add up to more than this. Null if every pair does. */
  final Integer least;

  Join(String description, Integer least) {
    super(description + (least == null ? "" : ", if the amounts add up to over " + least));
    this.least = least;
  }

  static Item joined(Item left, Item right) {
    return new Item(left.id, left.key, right.amount, left.tag, right.time);
  }

  Part pair(Row left, Row right) {
    Row joined = new Row(left.id(), left.key(), right.amount(), left.tag(), right.time());
    return Part.when(least == null || left.amount() + right.amount() > least, joined)
        .of(left, right);
  }

  /** The pair of a tuple on this side with one on the other. */
  Part pair(int side, Row own, Row other) {
    return side == 0 ? pair(own, other) : pair(other, own);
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
