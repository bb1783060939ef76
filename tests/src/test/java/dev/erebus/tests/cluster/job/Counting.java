package dev.erebus.tests.cluster.job;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Counts from 0 up to a {@link Gate}. A number is its own timestamp, and is never late. The numbers
 * are dealt to four lanes, which resume from a checkpoint at any parallelism up to that.
 */
final class Counting implements Source<Long, Counting.Lane, List<Counting.Lane>> {
  private static final long serialVersionUID = 1L;
  private static final int LANES = 4;
  private static final int WATERMARK_STEP = 50;
  private static final int POLL_MILLIS = 20;

  private final Gate gate;

  private Counting(Gate gate) {
    this.gate = gate;
  }

  /** The source S. */
  static SingleOutputStreamOperator<Long> upTo(Gate gate, StreamExecutionEnvironment env) {
    return env.fromSource(new Counting(gate), WatermarkStrategy.noWatermarks(), "S", Types.LONG);
  }

  record Lane(long next) implements SourceSplit {
    @Override
    public String splitId() {
      return "lane-" + next % LANES;
    }
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<Long, Lane> createReader(SourceReaderContext context) {
    return new Reader(gate);
  }

  @Override
  public SplitEnumerator<Lane, List<Lane>> createEnumerator(SplitEnumeratorContext<Lane> context) {
    return restoreEnumerator(context, LongStream.range(0, LANES).mapToObj(Lane::new).toList());
  }

  @Override
  public SplitEnumerator<Lane, List<Lane>> restoreEnumerator(
      SplitEnumeratorContext<Lane> context, List<Lane> undealt) {
    return new Dealer(context, new ArrayList<>(undealt));
  }

  @Override
  public SimpleVersionedSerializer<Lane> getSplitSerializer() {
    return new LaneSerializer();
  }

  @Override
  public SimpleVersionedSerializer<List<Lane>> getEnumeratorCheckpointSerializer() {
    return new LanesSerializer();
  }

  private static final class Reader implements SourceReader<Long, Lane> {
    private final Gate gate;
    private final Queue<Long> lanes = new PriorityQueue<>();
    private long limit;
    private long watermark = -1;

    Reader(Gate gate) {
      this.gate = gate;
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Long> output) {
      if (lanes.isEmpty()) {
        return InputStatus.NOTHING_AVAILABLE;
      }
      if (lanes.element() >= limit) {
        boolean hasEnded = gate.hasEnded();
        limit = gate.limit();
        if (lanes.element() >= limit) {
          advance(output, limit - 1, 1);
          gate.reach(limit);
          return hasEnded ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
        }
      }
      long number = lanes.remove();
      output.collect(number, number);
      lanes.add(number + LANES);
      advance(output, number, WATERMARK_STEP);
      return InputStatus.MORE_AVAILABLE;
    }

    private void advance(ReaderOutput<Long> output, long to, int leastStep) {
      if (to - watermark >= leastStep) {
        watermark = to;
        output.emitWatermark(new Watermark(to));
      }
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return new CompletableFuture<Void>()
          .completeOnTimeout(null, POLL_MILLIS, TimeUnit.MILLISECONDS);
    }

    @Override
    public List<Lane> snapshotState(long checkpoint) {
      return lanes.stream().map(Lane::new).toList();
    }

    @Override
    public void addSplits(List<Lane> added) {
      added.forEach(lane -> lanes.add(lane.next()));
    }

    @Override
    public void start() {}

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() {}
  }

  private record Dealer(SplitEnumeratorContext<Lane> context, List<Lane> undealt)
      implements SplitEnumerator<Lane, List<Lane>> {
    /** A reader gets all its lanes at once, or its watermark would pass one that is to come. */
    @Override
    public void addReader(int subtask) {
      List<Lane> own =
          undealt.stream()
              .filter(lane -> lane.next() % LANES % context.currentParallelism() == subtask)
              .toList();
      if (undealt.removeAll(own)) {
        context.assignSplits(new SplitsAssignment<>(Map.of(subtask, own)));
      }
    }

    @Override
    public void addSplitsBack(List<Lane> lanes, int subtask) {
      undealt.addAll(lanes);
    }

    @Override
    public List<Lane> snapshotState(long checkpoint) {
      return List.copyOf(undealt);
    }

    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int subtask, String host) {}

    @Override
    public void close() {}
  }

  private static final class LaneSerializer implements SimpleVersionedSerializer<Lane> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(Lane lane) {
      return ByteBuffer.allocate(Long.BYTES).putLong(lane.next()).array();
    }

    @Override
    public Lane deserialize(int version, byte[] bytes) {
      return new Lane(ByteBuffer.wrap(bytes).getLong());
    }
  }

  private static final class LanesSerializer implements SimpleVersionedSerializer<List<Lane>> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(List<Lane> lanes) {
      ByteBuffer bytes = ByteBuffer.allocate(lanes.size() * Long.BYTES);
      lanes.forEach(lane -> bytes.putLong(lane.next()));
      return bytes.array();
    }

    @Override
    public List<Lane> deserialize(int version, byte[] bytes) {
      ByteBuffer buffer = ByteBuffer.wrap(bytes);
      return Stream.generate(() -> new Lane(buffer.getLong()))
          .limit(bytes.length / Long.BYTES)
          .toList();
    }
  }
}
