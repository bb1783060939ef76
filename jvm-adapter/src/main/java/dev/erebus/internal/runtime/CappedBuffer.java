package dev.erebus.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.erebus.internal.record.BatchWriter;
import dev.erebus.internal.record.Heap;
import dev.erebus.internal.record.NoRoom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A writer that is made for its first tuple, lives under the memory cap, and shrinks when idle. */
abstract class CappedBuffer implements Buffer {
  private static final long SHRINK_AFTER_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final long RETRY_AFTER_NANOS = TimeUnit.SECONDS.toNanos(1);

  final Recorder recorder;

  /**
   * Holds its rows. Null until the first tuple, since many never get one, and while recording is
   * off.
   */
  @Nullable BatchWriter writer;

  private long busyAt;

  /** After a refusal it does not ask again for a while, as asking crosses into the engine. */
  private boolean isRefused;

  private long refusedAt;

  CappedBuffer(Recorder recorder) {
    this.recorder = recorder;
  }

  abstract BatchWriter newWriter(Heap heap);

  /** The writer, for a caller that has seen that there is one. */
  final BatchWriter writer() {
    return requireNonNull(writer);
  }

  /**
   * Whether there is a writer, which this makes if it may.
   *
   * @throws NoRoom if it is refused the memory
   */
  final boolean isEquipped() {
    if (writer == null && !isRefused && recorder.isRecording()) {
      writer = newWriter(new Share());
      busyAt = System.nanoTime();
    }
    return writer != null;
  }

  @Override
  public void reset() {
    if (writer != null) {
      writer.close();
      writer = null;
    }
  }

  @Override
  public final boolean rest() {
    if (!isRefused && (writer == null || !writer.hasGrown())) {
      return false;
    }
    long now = System.nanoTime();
    isRefused &= now - refusedAt < RETRY_AFTER_NANOS;
    if (writer == null) {
      return isRefused;
    }
    if (writer.takeWasBusy()) {
      busyAt = now;
    } else if (writer.rows() == 0 && now - busyAt >= SHRINK_AFTER_NANOS) {
      writer.shrink();
    }
    return isRefused || writer.rows() == 0 && writer.hasGrown();
  }

  /** The writer's way to the memory cap. */
  private final class Share implements Heap {
    @Override
    public boolean reserve(long bytes, long held) {
      if (isRefused) {
        return false;
      }
      boolean isGranted = recorder.reserveBatch(bytes, held);
      if (!isGranted && held == 0) {
        isRefused = true;
        refusedAt = System.nanoTime();
      }
      return isGranted;
    }

    @Override
    public void release(long bytes) {
      isRefused = false;
      recorder.releaseBatch(bytes);
    }
  }
}
