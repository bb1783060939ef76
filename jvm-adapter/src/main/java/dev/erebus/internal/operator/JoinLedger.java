package dev.erebus.internal.operator;

import static java.util.Objects.requireNonNull;

import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What a window join's state lacks: when each waiting tuple was stamped, and whether it has found a
 * partner. A tuple has one entry, in the last window that holds it, until it is matched. Panes and
 * entries are pooled, so a steady job allocates nothing.
 */
final class JoinLedger {

  private static final int FIRST_CAPACITY = 32;

  private static final int PANE_BYTES = 72;

  /** Beyond this many, keys go to the {@link JoinLog}, which takes a ninth of the memory. */
  private static final int MOST_PANES = 1 << 15;

  private static final int BOTH_SIDES = 0b11;

  /** One key's tuples in one window. */
  static final class Pane extends Stamps.Chain {
    private @Nullable Object key;
    private long start;
    private int hash;
    private @Nullable Pane next;
    private int sides;

    /** How many of the last tuples in the window's state were added here. */
    int tuples;

    /** Whether a tuple got no entry, for want of memory. */
    boolean hasForgotten;

    boolean isMatched() {
      return sides == BOTH_SIDES;
    }
  }

  private final LongPredicate reserve;

  private Pane[] buckets = new Pane[FIRST_CAPACITY];
  private int paneCapacity;
  private int panesInUse;
  private @Nullable Pane freePanes;

  private final Stamps stamps;

  /** Tuples of one key often come in a run. */
  private Pane latest = new Pane();

  /** Makes an empty ledger. {@code reserve} grants or refuses so many more bytes. */
  JoinLedger(LongPredicate reserve) {
    this.reserve = reserve;
    stamps = new Stamps(reserve);
  }

  /**
   * Notes a tuple that Flink is about to append to the state of this key and window. Returns false
   * if there is no room for their pane.
   */
  boolean add(Object key, long start, int side, long timestamp, boolean isLastWindow) {
    Pane pane = latest;
    if (pane.start != start || !key.equals(pane.key)) {
      int hash = hash(key.hashCode(), start);
      pane = find(key, hash, start);
      pane = pane != null ? pane : open(key, hash, start);
      if (pane == null) {
        return false;
      }
      latest = pane;
    }
    pane.sides |= 1 << side;
    if (pane.isMatched()) {
      stamps.clear(pane);
    } else if (isLastWindow) {
      append(pane, timestamp);
    }
    pane.tuples++;
    return true;
  }

  @Nullable Pane find(Object key, long start) {
    return find(key, hash(key.hashCode(), start), start);
  }

  /** Visits the entries by their position among the pane's tuples. A blanked one is matched. */
  void rewriteUnmatched(Pane pane, Stamps.Rewriter rewriter) {
    stamps.rewrite(pane, rewriter);
  }

  void remove(Pane pane) {
    int bucket = pane.hash & (buckets.length - 1);
    if (buckets[bucket] == pane) {
      buckets[bucket] = pane.next;
    } else {
      Pane before = buckets[bucket];
      while (requireNonNull(before).next != pane) {
        before = before.next;
      }
      before.next = pane.next;
    }
    stamps.clear(pane);
    pane.key = null;
    pane.next = freePanes;
    freePanes = pane;
    panesInUse--;
  }

  private static int hash(int keyHash, long start) {
    return (int) (((start * 0x9E3779B97F4A7C15L + keyHash) * 0xBF58476D1CE4E5B9L) >>> 32);
  }

  private @Nullable Pane find(Object key, int hash, long start) {
    Pane pane = buckets[hash & (buckets.length - 1)];
    while (pane != null && !(pane.hash == hash && pane.start == start && key.equals(pane.key))) {
      pane = pane.next;
    }
    return pane;
  }

  private @Nullable Pane open(Object key, int hash, long start) {
    if (panesInUse == paneCapacity && !growPanes()) {
      return null;
    }
    Pane pane = freePanes != null ? freePanes : new Pane();
    freePanes = pane.next;
    pane.key = key;
    pane.hash = hash;
    pane.start = start;
    pane.sides = 0;
    pane.tuples = 0;
    pane.hasForgotten = false;
    insert(pane);
    panesInUse++;
    return pane;
  }

  private void insert(Pane pane) {
    int bucket = pane.hash & (buckets.length - 1);
    pane.next = buckets[bucket];
    buckets[bucket] = pane;
  }

  /** Blanks keep the places of tuples whose entries are in later windows. */
  private void append(Pane pane, long timestamp) {
    while (pane.length() <= pane.tuples) {
      if (!stamps.append(pane, pane.length() < pane.tuples ? Stamps.BLANK : timestamp)) {
        pane.hasForgotten = true;
        return;
      }
    }
  }

  private boolean growPanes() {
    int more = Math.max(FIRST_CAPACITY, paneCapacity);
    if (paneCapacity >= MOST_PANES || !reserve.test((long) more * PANE_BYTES)) {
      return false;
    }
    paneCapacity += more;
    Pane[] old = buckets;
    buckets = new Pane[2 * paneCapacity];
    for (Pane first : old) {
      for (Pane pane = first; pane != null; ) {
        Pane following = pane.next;
        insert(pane);
        pane = following;
      }
    }
    return true;
  }
}
