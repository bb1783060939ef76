package dev.erebus.examples.source;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;

/** The reader of a {@link FeedSource}. Whenever it must wait, it gives the task thread back. */
final class FeedReader<T> implements SourceReader<T, Position> {
  private final Feed<T> feed;
  private final Throttle throttle;
  private final long watermarkStep;

  private CompletableFuture<Void> available = new CompletableFuture<>();
  private CompletableFuture<Cursor<T>> opening;
  private Cursor<T> cursor;
  private boolean noMoreSplits;
  private volatile boolean closed;
  private long recordsEmitted;
  private long nextWatermarkAt = Long.MIN_VALUE;

  FeedReader(Feed<T> feed, Throttle throttle) {
    this.feed = feed;
    this.throttle = throttle;
    this.watermarkStep = feed.watermarkStep().toMillis();
  }

  @Override
  public void start() {}

  @Override
  public InputStatus pollNext(ReaderOutput<T> output) {
    if (cursor == null) {
      return pollOpening();
    }
    long pause = throttle.tryTake();
    if (pause > 0) {
      available = new CompletableFuture<Void>().completeOnTimeout(null, pause, NANOSECONDS);
      return InputStatus.NOTHING_AVAILABLE;
    }
    T record = cursor.next();
    if (record == null) {
      return InputStatus.END_OF_INPUT;
    }
    long timestamp = cursor.timestamp();
    if (timestamp >= nextWatermarkAt) {
      long stepStart = timestamp - Math.floorMod(timestamp, watermarkStep);
      output.emitWatermark(new Watermark(stepStart - 1));
      nextWatermarkAt = stepStart + watermarkStep;
    }
    output.collect(record, timestamp);
    recordsEmitted++;
    return InputStatus.MORE_AVAILABLE;
  }

  private InputStatus pollOpening() {
    if (opening == null) {
      return noMoreSplits ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
    }
    if (!opening.isDone()) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    cursor = opening.join();
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return available;
  }

  /** Opening may sort a file, and a restore reads up to its position, so a thread does both. */
  @Override
  public void addSplits(List<Position> splits) {
    long position = splits.get(0).recordsEmitted;
    CompletableFuture<Void> opened = available;
    recordsEmitted = position;
    opening = CompletableFuture.supplyAsync(() -> openAt(position), FeedReader::runInBackground);
    opening.whenComplete((result, failure) -> opened.complete(null));
  }

  private Cursor<T> openAt(long position) {
    Cursor<T> opened = feed.open();
    try {
      long skipped = 0;
      while (skipped < position && !closed && opened.next() != null) {
        skipped++;
      }
      return opened;
    } catch (RuntimeException e) {
      opened.close();
      throw e;
    }
  }

  private static void runInBackground(Runnable task) {
    Thread thread = new Thread(task, "feed-opener");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void notifyNoMoreSplits() {
    noMoreSplits = true;
    if (opening == null) {
      available.complete(null);
    }
  }

  @Override
  public List<Position> snapshotState(long checkpointId) {
    return opening == null ? List.of() : List.of(new Position(recordsEmitted));
  }

  @Override
  public void close() {
    closed = true;
    if (opening != null) {
      opening.thenAccept(Cursor::close);
    }
  }
}
