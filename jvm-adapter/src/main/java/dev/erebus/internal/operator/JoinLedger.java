package dev.erebus.internal.operator;

import java.util.Arrays;
import java.util.function.LongPredicate;

/**
 * What a window join's state lacks: when each waiting tuple was stamped, and whether it has found a
 * partner. A tuple has one entry, in the last window that holds it, until it is matched. Panes and
 * entries are pooled, so a steady job allocates nothing.
 */
final class JoinLedger {
  private static final int NONE = -1;
  private static final int FIRST_CAPACITY = 32;
  private static final int ENTRY_BYTES = Long.BYTES + 2 * Integer.BYTES;
  private static final int PANE_BYTES = 64;
  private static final int BOTH_SIDES = 0b11;

  /** One key's tuples in one window. */
  static final class Pane {
    private Object key;
    private long start;
    private int hash;
    private Pane next;
    private int sides;
    private int firstEntry;
    private int lastEntry;

    /** How many of the last tuples in the window's state were added here. */
    int tuples;

    /** Whether a tuple got no entry, for want of memory. */
    boolean hasForgotten;

    boolean isMatched() {
      return sides == BOTH_SIDES;
    }
  }

  interface EntryVisitor {
    /** {@code position} counts among the pane's tuples. */
    void visit(int position, long timestamp);
  }

  private final LongPredicate reserve;
  private boolean wasRefused;

  private Pane[] buckets = new Pane[FIRST_CAPACITY];
  private int paneCapacity;
  private int panesInUse;
  private Pane freePanes;

  private long[] timestamps = {};
  private int[] positions = {};
  private int[] nextEntries = {};
  private int freeEntries = NONE;

  /** {@code reserve} grants or refuses so many more bytes. */
  JoinLedger(LongPredicate reserve) {
    this.reserve = reserve;
  }

  /** Notes a tuple that Flink is about to append to the state of this key and window. */
  void add(Object key, int keyHash, long start, int side, long timestamp, boolean isLastWindow) {
    int hash = hash(keyHash, start);
    Pane pane = find(key, hash, start);
    if (pane == null) {
      pane = open(key, hash, start);
      if (pane == null) {
        return;
      }
    }
    pane.sides |= 1 << side;
    if (pane.isMatched()) {
      freeEntriesOf(pane);
    } else if (isLastWindow) {
      append(pane, timestamp);
    }
    pane.tuples++;
  }

  Pane find(Object key, long start) {
    return find(key, hash(key.hashCode(), start), start);
  }

  /** In the order of their arrival. */
  void forEachUnmatched(Pane pane, EntryVisitor visitor) {
    for (int entry = pane.firstEntry; entry != NONE; entry = nextEntries[entry]) {
      visitor.visit(positions[entry], timestamps[entry]);
    }
  }

  /**
   * Drops the entries of tuples stamped before {@code end}, which an earlier window has matched.
   */
  void matchBefore(Pane pane, long end) {
    int entry = pane.firstEntry;
    pane.firstEntry = NONE;
    while (entry != NONE) {
      int following = nextEntries[entry];
      if (timestamps[entry] < end) {
        nextEntries[entry] = freeEntries;
        freeEntries = entry;
      } else {
        link(pane, entry);
      }
      entry = following;
    }
  }

  void remove(Pane pane) {
    int bucket = pane.hash & (buckets.length - 1);
    if (buckets[bucket] == pane) {
      buckets[bucket] = pane.next;
    } else {
      Pane before = buckets[bucket];
      while (before.next != pane) {
        before = before.next;
      }
      before.next = pane.next;
    }
    freeEntriesOf(pane);
    pane.key = null;
    pane.next = freePanes;
    freePanes = pane;
    panesInUse--;
    wasRefused = false;
  }

  private static int hash(int keyHash, long start) {
    return (int) (((start * 0x9E3779B97F4A7C15L + keyHash) * 0xBF58476D1CE4E5B9L) >>> 32);
  }

  private Pane find(Object key, int hash, long start) {
    Pane pane = buckets[hash & (buckets.length - 1)];
    while (pane != null && !(pane.hash == hash && pane.start == start && pane.key.equals(key))) {
      pane = pane.next;
    }
    return pane;
  }

  private Pane open(Object key, int hash, long start) {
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
    pane.firstEntry = NONE;
    insert(pane);
    panesInUse++;
    return pane;
  }

  private void insert(Pane pane) {
    int bucket = pane.hash & (buckets.length - 1);
    pane.next = buckets[bucket];
    buckets[bucket] = pane;
  }

  private void append(Pane pane, long timestamp) {
    if (freeEntries == NONE && !growEntries()) {
      pane.hasForgotten = true;
      return;
    }
    int entry = freeEntries;
    freeEntries = nextEntries[entry];
    timestamps[entry] = timestamp;
    positions[entry] = pane.tuples;
    link(pane, entry);
  }

  private void link(Pane pane, int entry) {
    nextEntries[entry] = NONE;
    if (pane.firstEntry == NONE) {
      pane.firstEntry = entry;
    } else {
      nextEntries[pane.lastEntry] = entry;
    }
    pane.lastEntry = entry;
  }

  private void freeEntriesOf(Pane pane) {
    if (pane.firstEntry != NONE) {
      nextEntries[pane.lastEntry] = freeEntries;
      freeEntries = pane.firstEntry;
      pane.firstEntry = NONE;
    }
  }

  private boolean growPanes() {
    int more = Math.max(FIRST_CAPACITY, paneCapacity);
    if (!take((long) more * PANE_BYTES)) {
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

  private boolean growEntries() {
    int size = timestamps.length;
    int grown = size + Math.max(FIRST_CAPACITY, size / 2);
    if (!take((long) (grown - size) * ENTRY_BYTES)) {
      return false;
    }
    timestamps = Arrays.copyOf(timestamps, grown);
    positions = Arrays.copyOf(positions, grown);
    nextEntries = Arrays.copyOf(nextEntries, grown);
    for (int entry = grown - 1; entry >= size; entry--) {
      nextEntries[entry] = freeEntries;
      freeEntries = entry;
    }
    return true;
  }

  /** After a refusal it does not ask again until a window has closed: asking crosses into Rust. */
  private boolean take(long bytes) {
    wasRefused = wasRefused || !reserve.test(bytes);
    return !wasRefused;
  }
}
