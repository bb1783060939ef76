package dev.erebus.internal.operator;

import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongPredicate;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * The timestamps of a window join's waiting tuples, for the keys that {@link JoinLedger} has no
 * room for. It is slower, but takes 8 bytes for each such tuple, and 8 for a key once that is
 * matched.
 *
 * <p>It holds no key, only a fingerprint of the key's bytes and the window, which has 50 bits or
 * more for windows of up to a day. An entry is the rest of that fingerprint beside its bucket's
 * number, then the tuple's side, then its time within the window. Entries stay in the order of
 * arrival.
 */
final class JoinLog {
  private static final int BUCKET_BITS = 13;
  private static final int BUCKETS = 1 << BUCKET_BITS;

  /** For each bucket: a reference, a length, and the header of its array. */
  private static final int TABLE_BYTES = BUCKETS * 28;

  /** Memory is asked for in portions, since asking crosses into Rust. */
  private static final int PORTION_BYTES = 32 << 10;

  private static final int MOST_TIME_BITS = 40;
  private static final long[] EMPTY = {};

  private final LongPredicate reserve;
  private final TypeSerializer<Object> keys;
  private final DataOutputSerializer keyBytes = new DataOutputSerializer(64);
  private final int timeBits;

  // In place of a time: a tuple that needs none here, and all the tuples of a matched key.
  private final long blank;
  private final long matched;

  private long[][] buckets = {};
  private int[] lengths = {};
  private long entries;
  private long spareBytes;

  // Of the key and window that were last chosen.
  private int bucket;
  private long fingerprint;
  private long start;

  /** Makes an empty log. {@code reserve} grants or refuses so many more bytes. */
  JoinLog(LongPredicate reserve, TypeSerializer<Object> keys, long windowSize) {
    this.reserve = reserve;
    this.keys = keys.duplicate();
    timeBits = Long.SIZE - Long.numberOfLeadingZeros(windowSize + 1);
    blank = (1L << timeBits) - 1;
    matched = blank - 1;
  }

  boolean isEmpty() {
    return entries == 0;
  }

  /** Chooses the key and the window that the other methods are about. */
  JoinLog of(Object key, long windowStart) throws IOException {
    keyBytes.clear();
    keys.serialize(key, keyBytes);
    byte[] bytes = keyBytes.getSharedBuffer();
    long hash = mixed(windowStart);
    for (int at = 0; at < keyBytes.length(); at++) {
      hash = Long.rotateLeft((hash ^ (bytes[at] & 0xFF)) * 0x9E3779B97F4A7C15L, 29);
    }
    hash = mixed(hash);
    bucket = (int) hash & (BUCKETS - 1);
    fingerprint = hash >>> (timeBits + 1);
    start = windowStart;
    return this;
  }

  private static long mixed(long value) {
    long once = (value ^ (value >>> 32)) * 0xBF58476D1CE4E5B9L;
    long twice = (once ^ (once >>> 29)) * 0x94D049BB133111EBL;
    return twice ^ (twice >>> 32);
  }

  /**
   * Notes a tuple, if there is room. Its timestamp is kept only in the last window that holds it.
   */
  void add(int side, long timestamp, boolean isLastWindow) {
    if (buckets.length == 0 && !openTable()) {
      return;
    }
    long[] own = buckets[bucket];
    int latest = lengths[bucket] - 1;
    while (latest >= 0 && !isOwn(own[latest])) {
      latest--;
    }
    if (latest < 0 || (own[latest] & blank) != matched && (own[latest] >>> timeBits & 1) == side) {
      append(side, isLastWindow ? timestamp - start : blank);
    } else if ((own[latest] & blank) != matched) {
      remove();
      append(side, matched);
    }
  }

  /** How many tuples it has, or -1 if it has seen them matched. */
  int count() {
    int count = 0;
    for (int at = 0; at < length(); at++) {
      long entry = buckets[bucket][at];
      if (isOwn(entry)) {
        if ((entry & blank) == matched) {
          return -1;
        }
        count++;
      }
    }
    return count;
  }

  /** Visits the timestamps by the position of their tuples. A blanked one is matched. */
  void rewriteUnmatched(Stamps.Rewriter rewriter) {
    for (int at = 0, position = -1; at < length(); at++) {
      long entry = buckets[bucket][at];
      if (isOwn(entry)) {
        position++;
        if ((entry & blank) < matched
            && rewriter.rewrite(position, start + (entry & blank)) == Stamps.BLANK) {
          buckets[bucket][at] = entry | blank;
        }
      }
    }
  }

  void remove() {
    int kept = 0;
    for (int at = 0; at < length(); at++) {
      long entry = buckets[bucket][at];
      if (!isOwn(entry)) {
        buckets[bucket][kept++] = entry;
      }
    }
    if (kept < length()) {
      entries -= length() - kept;
      lengths[bucket] = kept;
    }
  }

  private int length() {
    return lengths.length == 0 ? 0 : lengths[bucket];
  }

  private boolean isOwn(long entry) {
    return entry >>> (timeBits + 1) == fingerprint;
  }

  private void append(int side, long time) {
    int length = lengths[bucket];
    if (length == buckets[bucket].length) {
      int more = Math.max(4, length / 4);
      if (!take((long) more * Long.BYTES)) {
        return;
      }
      buckets[bucket] = Arrays.copyOf(buckets[bucket], length + more);
    }
    buckets[bucket][lengths[bucket]++] = (fingerprint << 1 | side) << timeBits | time;
    entries++;
  }

  private boolean openTable() {
    if (timeBits > MOST_TIME_BITS || !take(TABLE_BYTES)) {
      return false;
    }
    buckets = new long[BUCKETS][];
    Arrays.fill(buckets, EMPTY);
    lengths = new int[BUCKETS];
    return true;
  }

  private boolean take(long bytes) {
    long portion = Math.max(bytes, PORTION_BYTES);
    if (spareBytes < bytes && reserve.test(portion)) {
      spareBytes += portion;
    }
    boolean hasEnough = spareBytes >= bytes;
    spareBytes -= hasEnough ? bytes : 0;
    return hasEnough;
  }
}
