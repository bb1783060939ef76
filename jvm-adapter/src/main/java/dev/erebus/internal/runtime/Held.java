package dev.erebus.internal.runtime;

import dev.erebus.internal.record.BatchWriter;
import dev.erebus.internal.record.Heap;
import dev.erebus.internal.record.NoRoom;
import org.jspecify.annotations.Nullable;

/**
 * Tuples of one input as they were before the user's code ran, for when it turns out that they are
 * to be recorded. Each is known by its position, counted from 0. It never throws, and what it holds
 * is still there after a call that has thrown.
 */
public final class Held extends CappedBuffer {
  private final int side;

  /** False where nothing can change a tuple, so that it is read only when it is recorded. */
  private final boolean copies;

  /** Whether a tuple was left out. The later ones are then too, so that positions stay true. */
  private boolean isCutShort;

  private Held(Recorder recorder, int side, boolean copies) {
    super(recorder);
    this.side = side;
    this.copies = copies;
    recorder.add(this);
  }

  /** Copies the tuples only if they {@linkplain Watch#mayChangeInput may change} during a call. */
  public static Held whereChanging(Recorder recorder, int side) {
    return new Held(recorder, side, recorder.watch.mayChangeInput());
  }

  public static Held always(Recorder recorder, int side) {
    return new Held(recorder, side, true);
  }

  @Override
  BatchWriter newWriter(Heap heap) {
    return BatchWriter.holding(recorder.watch.inputs[side], recorder.unreadables, heap);
  }

  @Override
  public void reset() {
    isCutShort |= size() > 0;
    super.reset();
  }

  public boolean copies() {
    return copies;
  }

  /** How many tuples it has, which may be fewer than were added. */
  public int size() {
    return writer == null ? 0 : writer.rows();
  }

  /** Holds this tuple alone. */
  public void hold(@Nullable Object tuple) {
    if (copies) {
      clear();
      add(tuple, 0);
    }
  }

  /** Holds one more tuple, and says whether there was room. */
  public boolean add(@Nullable Object tuple, long timestamp) {
    return add(tuple, null, 0, timestamp);
  }

  /** The same, for a tuple that another holds. */
  public boolean add(Held other, int position) {
    return position < other.size() && add(null, other.writer, position, 0);
  }

  private boolean add(
      @Nullable Object tuple, @Nullable BatchWriter other, int position, long timestamp) {
    try {
      if (!isCutShort && isEquipped()) {
        if (other == null) {
          writer().append(tuple, timestamp);
        } else {
          writer().copy(other, position, timestamp);
        }
        return true;
      }
    } catch (NoRoom e) {
      // Only if the tuple is wanted later does that make a gap.
    } catch (RuntimeException | Error e) {
      recorder.switchOff(e);
    }
    isCutShort = true;
    return false;
  }

  /** Whether the one tuple that it holds may now be other than it was. */
  public boolean differsFrom(Object tuple) {
    return copies && recorder.isRecording() && !(add(tuple, 0) && writer().isSame(0, size() - 1));
  }

  public void clear() {
    isCutShort = false;
    if (size() > 0) {
      writer().clear();
    }
  }

  /** Records the one tuple that it holds, as {@link Tap#recordArrival} does. */
  public void recordArrival(Tap tap, Object tuple, long timestamp) {
    record(tap, 0, tuple, recorder.stamp(timestamp));
  }

  /**
   * Records the tuple at this position as it was. If there was no room for that, {@code tuple} is
   * recorded as it is now, with a gap.
   */
  public void record(Tap tap, int position, @Nullable Object tuple, long timestamp) {
    if (position < size()) {
      tap.copy(writer(), position, timestamp);
      return;
    }
    tap.record(copies ? recorder.watch.afterUsersCode(tuple) : tuple, timestamp);
    if (copies) {
      tap.miss(timestamp);
    }
  }
}
