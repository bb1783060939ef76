package dev.erebus.examples.common;

import dev.erebus.examples.source.Cursor;
import dev.erebus.examples.source.Feed;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.JobListener;

/**
 * Serves {@code --latency} by wrapping the feed and the sink's writers, so that a job without it
 * pays nothing. They meet in a static map, which confines it to an embedded Flink.
 */
final class LatencyProbe implements JobListener, Serializable {
  private static final long serialVersionUID = 1L;
  private static final Map<UUID, Latencies> RUNS = new ConcurrentHashMap<>();

  private final UUID run = UUID.randomUUID();
  private final String file;

  LatencyProbe(String file) {
    this.file = file;
    try {
      Files.writeString(Path.of(file), "");
    } catch (IOException e) {
      throw new BadInputException("cannot write " + file + "; --latency takes a writable file");
    }
    RUNS.put(run, new Latencies());
  }

  /** A windowed query's results are completed by watermarks, and any other's by single tuples. */
  <T> Feed<T> timed(Feed<T> feed, boolean windowed) {
    return new TimedFeed<>(feed, windowed);
  }

  <T> SinkWriter<T> timed(SinkWriter<T> writer) {
    Latencies latencies = latencies();
    return new SinkWriter<>() {
      @Override
      public void write(T result, Context context) throws IOException, InterruptedException {
        latencies.arrived(context.timestamp(), System.nanoTime());
        writer.write(result, context);
      }

      @Override
      public void writeWatermark(Watermark watermark) throws IOException, InterruptedException {
        writer.writeWatermark(watermark);
      }

      @Override
      public void flush(boolean endOfInput) throws IOException, InterruptedException {
        writer.flush(endOfInput);
      }

      @Override
      public void close() throws IOException {
        try {
          writer.close();
        } catch (Exception e) {
          throw new IOException(e);
        }
      }
    };
  }

  @Override
  public void onJobSubmitted(JobClient client, Throwable failure) {}

  @Override
  public void onJobExecuted(JobExecutionResult result, Throwable failure) {
    Latencies latencies = RUNS.remove(run);
    if (failure == null) {
      try {
        Files.writeString(Path.of(file), latencies.toJson() + "\n");
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private Latencies latencies() {
    Latencies latencies = RUNS.get(run);
    if (latencies == null) {
      throw new BadInputException("--latency needs the job in one JVM; run it by scripts/example");
    }
    return latencies;
  }

  private final class TimedFeed<T> implements Feed<T> {
    private static final long serialVersionUID = 1L;

    private final Feed<T> feed;
    private final boolean windowed;

    TimedFeed(Feed<T> feed, boolean windowed) {
      this.feed = feed;
      this.windowed = windowed;
    }

    @Override
    public TypeInformation<T> type() {
      return feed.type();
    }

    @Override
    public Duration watermarkStep() {
      return feed.watermarkStep();
    }

    @Override
    public Cursor<T> open() {
      Latencies latencies = latencies();
      long step = windowed ? watermarkStep().toMillis() : 1;
      Cursor<T> cursor = feed.open();
      return new Cursor<>() {
        private long nextMarkAt = Long.MIN_VALUE;

        /** The source emits a step's watermark as soon as it is given the step's first record. */
        @Override
        public T next() {
          T record = cursor.next();
          if (record != null && timestamp() >= nextMarkAt) {
            long stepStart = timestamp() - Math.floorMod(timestamp(), step);
            nextMarkAt = stepStart + step;
            latencies.completed(windowed ? stepStart - 1 : stepStart, System.nanoTime());
          }
          return record;
        }

        @Override
        public long timestamp() {
          return cursor.timestamp();
        }

        @Override
        public void close() {
          cursor.close();
        }
      };
    }
  }
}
