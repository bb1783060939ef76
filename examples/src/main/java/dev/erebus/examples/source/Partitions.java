package dev.erebus.examples.source;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * A source like a topic: each list of records is a split, and the splits are dealt out to the
 * subtasks in turn. Timestamps and watermarks are left to the job's strategy.
 */
public final class Partitions<T extends Serializable>
    implements Source<T, PartitionOffset, Boolean> {
  private static final long serialVersionUID = 1L;

  private final ArrayList<ArrayList<T>> partitions = new ArrayList<>();
  private final boolean ends;

  private Partitions(Collection<List<T>> records, boolean ends) {
    records.forEach(partition -> partitions.add(new ArrayList<>(partition)));
    this.ends = ends;
  }

  public static <T extends Serializable> Partitions<T> ending(Collection<List<T>> records) {
    return new Partitions<>(records, true);
  }

  /** After their records, the partitions stay open and silent. */
  public static <T extends Serializable> Partitions<T> open(Collection<List<T>> records) {
    return new Partitions<>(records, false);
  }

  @Override
  public Boundedness getBoundedness() {
    return ends ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<T, PartitionOffset> createReader(SourceReaderContext context) {
    return new PartitionReader<>(
        partitions, context.metricGroup().getIOMetricGroup().getNumRecordsInCounter());
  }

  @Override
  public SplitEnumerator<PartitionOffset, Boolean> createEnumerator(
      SplitEnumeratorContext<PartitionOffset> context) {
    return restoreEnumerator(context, false);
  }

  @Override
  public SplitEnumerator<PartitionOffset, Boolean> restoreEnumerator(
      SplitEnumeratorContext<PartitionOffset> context, Boolean areDealt) {
    return new SplitEnumerator<>() {
      private final List<PartitionOffset> undealt =
          IntStream.range(0, areDealt ? 0 : partitions.size())
              .mapToObj(partition -> new PartitionOffset(partition, 0))
              .collect(Collectors.toCollection(ArrayList::new));

      /**
       * A subtask gets all its splits at once, or the first would set the watermark for the rest.
       */
      @Override
      public void addReader(int subtask) {
        List<PartitionOffset> own = new ArrayList<>(undealt);
        own.removeIf(split -> split.partition % context.currentParallelism() != subtask);
        undealt.removeAll(own);
        if (!own.isEmpty()) {
          context.assignSplits(new SplitsAssignment<>(Map.of(subtask, own)));
        }
        if (ends) {
          context.signalNoMoreSplits(subtask);
        }
      }

      @Override
      public void addSplitsBack(List<PartitionOffset> splits, int subtask) {
        undealt.addAll(splits);
      }

      /** No checkpoint is taken before every reader has registered. */
      @Override
      public Boolean snapshotState(long checkpoint) {
        return true;
      }

      @Override
      public void start() {}

      @Override
      public void handleSplitRequest(int subtask, String host) {}

      @Override
      public void close() {}
    };
  }

  @Override
  public SimpleVersionedSerializer<PartitionOffset> getSplitSerializer() {
    return new PartitionOffset.Serializer();
  }

  @Override
  public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
    return new SingleSplitEnumerator.StateSerializer();
  }
}
