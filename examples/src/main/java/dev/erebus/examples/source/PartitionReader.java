package dev.erebus.examples.source;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.Counter;

/** Takes a record from each of its partitions in turn, and counts it as connectors do. */
final class PartitionReader<T> implements SourceReader<T, PartitionOffset> {
  private final List<? extends List<T>> partitions;
  private final Counter recordsRead;
  private final List<PartitionOffset> splits = new ArrayList<>();
  private CompletableFuture<Void> available = new CompletableFuture<>();
  private boolean noMoreSplits;

  PartitionReader(List<? extends List<T>> partitions, Counter recordsRead) {
    this.partitions = partitions;
    this.recordsRead = recordsRead;
  }

  @Override
  public InputStatus pollNext(ReaderOutput<T> output) {
    boolean hasEmitted = false;
    for (PartitionOffset split : splits) {
      List<T> records = partitions.get(split.partition);
      if (split.offset < records.size()) {
        recordsRead.inc();
        output.createOutputForSplit(split.splitId()).collect(records.get(split.offset++));
        hasEmitted = true;
      }
    }
    if (hasEmitted) {
      return InputStatus.MORE_AVAILABLE;
    }
    available = available.isDone() ? new CompletableFuture<>() : available;
    return noMoreSplits ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return available;
  }

  @Override
  public void addSplits(List<PartitionOffset> more) {
    splits.addAll(more);
    available.complete(null);
  }

  @Override
  public void notifyNoMoreSplits() {
    noMoreSplits = true;
    available.complete(null);
  }

  @Override
  public List<PartitionOffset> snapshotState(long checkpoint) {
    return splits;
  }

  @Override
  public void start() {}

  @Override
  public void close() {}
}
