package dev.erebus.internal.operator;

import java.util.Arrays;
import java.util.function.LongPredicate;

/**
 * Lists of timestamps in one pooled array. A list is a chain of blocks, each the size of a cache
 * line, since a busy join holds more of them than fit the cache.
 */
final class Stamps {
  /** Stands for a tuple that needs no timestamp here. */
  static final long BLANK = Long.MIN_VALUE;

  private static final int NONE = -1;

  /** A block's timestamps, which the index of the next block follows. */
  private static final int PER_BLOCK = 7;

  private static final int BLOCK = PER_BLOCK + 1;
  private static final int FIRST_BLOCKS = 8;

  /** One list. Most hold a single timestamp, so the first takes no block. */
  static class Chain {
    private long first;
    private int length;
    private int firstBlock;

    /** The index of the last timestamp in the pool. */
    private int end;

    final int length() {
      return length;
    }
  }

  interface Rewriter {
    /** Returns what to keep at that position. */
    long rewrite(int position, long timestamp);
  }

  private final LongPredicate reserve;
  private long[] pool = {};
  private int free = NONE;

  /** Makes an empty store. {@code reserve} grants or refuses so many more bytes. */
  Stamps(LongPredicate reserve) {
    this.reserve = reserve;
  }

  /** Returns false if there is no room. */
  boolean append(Chain chain, long timestamp) {
    if (chain.length == 0) {
      chain.first = timestamp;
    } else if (chain.length > 1 && chain.end % BLOCK < PER_BLOCK - 1) {
      pool[++chain.end] = timestamp;
    } else if (free != NONE || grow()) {
      int block = free;
      free = (int) pool[block + PER_BLOCK];
      if (chain.length == 1) {
        chain.firstBlock = block;
      } else {
        pool[chain.end + 1] = block;
      }
      pool[block] = timestamp;
      chain.end = block;
    } else {
      return false;
    }
    chain.length++;
    return true;
  }

  /** Visits those that are not blank, in order. */
  void rewrite(Chain chain, Rewriter rewriter) {
    if (chain.length > 0 && chain.first != BLANK) {
      chain.first = rewriter.rewrite(0, chain.first);
    }
    int at = chain.firstBlock;
    for (int position = 1; position < chain.length; position++, at++) {
      if (at % BLOCK == PER_BLOCK) {
        at = (int) pool[at];
      }
      if (pool[at] != BLANK) {
        pool[at] = rewriter.rewrite(position, pool[at]);
      }
    }
  }

  void clear(Chain chain) {
    if (chain.length > 1) {
      pool[chain.end - chain.end % BLOCK + PER_BLOCK] = free;
      free = chain.firstBlock;
    }
    chain.length = 0;
  }

  private boolean grow() {
    int size = pool.length;
    int more = Math.max(FIRST_BLOCKS, size / BLOCK / 2) * BLOCK;
    if (size + more < 0 || !reserve.test((long) more * Long.BYTES)) {
      return false;
    }
    pool = Arrays.copyOf(pool, size + more);
    for (int block = pool.length - BLOCK; block >= size; block -= BLOCK) {
      pool[block + PER_BLOCK] = free;
      free = block;
    }
    return true;
  }
}
