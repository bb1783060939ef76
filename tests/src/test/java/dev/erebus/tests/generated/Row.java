package dev.erebus.tests.generated;

/** The values of an {@link Item} at one moment. */
record Row(int id, int key, int amount, String tag, long time) {
  Row withKey(int other) {
    return new Row(id, other, amount, tag, time);
  }

  Row withAmount(int other) {
    return new Row(id, key, other, tag, time);
  }

  Row withTag(String other) {
    return new Row(id, key, amount, other, time);
  }

  Row plus(int more) {
    return withAmount(amount + more);
  }

  /** A tuple that never came, but could have shared a window or a key's state with this one. */
  Row companion() {
    return new Row(id + 500, key, 7, "b", time);
  }

  Stamped at(long timestamp) {
    return new Stamped(this, timestamp);
  }
}
