package dev.erebus.examples.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.core.io.InputStatus;
import org.junit.jupiter.api.Test;

class FeedReaderTest {
  private final Recording output = new Recording();

  @Test
  void emitsAWatermarkBeforeTheFirstRecordOfEachStep() {
    drain(readerAt(Position.START, FeedSource.UNTHROTTLED));

    assertThat(output.events)
        .containsExactly(
            "watermark 9", "at 10", "at 19", "watermark 19", "at 20", "watermark 39", "at 45");
  }

  @Test
  void resumesAfterTheLastRecordBeforeACheckpoint() {
    FeedReader<Long> first = readerAt(Position.START, FeedSource.UNTHROTTLED);
    first.pollNext(new Recording());
    first.pollNext(new Recording());
    Position.Serializer serializer = new Position.Serializer();
    byte[] checkpoint = serializer.serialize(first.snapshotState(1).get(0));

    drain(readerAt(serializer.deserialize(1, checkpoint), FeedSource.UNTHROTTLED));

    assertThat(output.events).containsExactly("watermark 19", "at 20", "watermark 39", "at 45");
  }

  @Test
  void yieldsWithAPendingFutureWhenThrottled() {
    FeedReader<Long> reader = readerAt(Position.START, 1e-6);

    assertThat(reader.pollNext(output)).isEqualTo(InputStatus.MORE_AVAILABLE);
    assertThat(reader.pollNext(output)).isEqualTo(InputStatus.NOTHING_AVAILABLE);
    assertThat(reader.isAvailable()).isNotDone();
    assertThat(output.events).containsExactly("watermark 9", "at 10");
  }

  /** A reader that has opened its feed, under a clock that stands still. */
  private FeedReader<Long> readerAt(Position position, double rate) {
    FeedReader<Long> reader = new FeedReader<>(new Times(), new Throttle(rate, () -> 0));
    reader.addSplits(List.of(position));
    reader.notifyNoMoreSplits();
    reader.isAvailable().join();
    assertThat(reader.pollNext(output)).isEqualTo(InputStatus.MORE_AVAILABLE);
    return reader;
  }

  private void drain(FeedReader<Long> reader) {
    InputStatus status;
    do {
      status = reader.pollNext(output);
    } while (status == InputStatus.MORE_AVAILABLE);
    assertThat(status).isEqualTo(InputStatus.END_OF_INPUT);
  }

  /** Four records, each its own timestamp. */
  private static final class Times implements Feed<Long> {
    private static final long serialVersionUID = 1L;

    @Override
    public TypeInformation<Long> type() {
      return Types.LONG;
    }

    @Override
    public Duration watermarkStep() {
      return Duration.ofMillis(10);
    }

    @Override
    public Cursor<Long> open() {
      Iterator<Long> times = List.of(10L, 19L, 20L, 45L).iterator();
      return new Cursor<>() {
        private Long current;

        @Override
        public Long next() {
          current = times.hasNext() ? times.next() : null;
          return current;
        }

        @Override
        public long timestamp() {
          return current;
        }
      };
    }
  }

  private static final class Recording implements ReaderOutput<Long> {
    final List<String> events = new ArrayList<>();

    @Override
    public void collect(Long record) {
      events.add("unstamped");
    }

    @Override
    public void collect(Long record, long timestamp) {
      events.add("at " + timestamp);
    }

    @Override
    public void emitWatermark(Watermark watermark) {
      events.add("watermark " + watermark.getTimestamp());
    }

    @Override
    public void markIdle() {}

    @Override
    public void markActive() {}

    @Override
    public SourceOutput<Long> createOutputForSplit(String splitId) {
      return this;
    }

    @Override
    public void releaseOutputForSplit(String splitId) {}
  }
}
