package dev.erebus.bench.idle;

import dev.erebus.Erebus;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.functions.source.legacy.ParallelSourceFunction;

/**
 * A wide job in which every filter drops a few tuples, and then no more come. It writes its figures
 * to the file that it is given: the percent of a core that the whole JVM, its Java threads and
 * Erebus's threads use while it is idle, and the seconds that it takes to end.
 */
public final class IdleJob {
  private static final int PARALLELISM = 32;
  private static final int FILTERS = 20;
  private static final int TUPLES = 100;
  private static final Duration SETTLING = Duration.ofSeconds(20);
  private static final Duration IDLING = Duration.ofSeconds(10);
  private static final String LOOPBACK = "127.0.0.1";

  private static final CountDownLatch HAVE_EMITTED = new CountDownLatch(PARALLELISM);
  private static final CountDownLatch MAY_END = new CountDownLatch(1);

  private IdleJob() {}

  /** Settings are system properties. */
  @SuppressWarnings("deprecation") // This source is the shortest that can wait.
  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment(
            Configuration.fromMap(
                Map.of(
                    "rest.bind-address", LOOPBACK,
                    "jobmanager.bind-host", LOOPBACK,
                    "taskmanager.bind-host", LOOPBACK)));
    DataStream<Long> numbers = env.setParallelism(PARALLELISM).addSource(new Burst());
    for (int filter = 0; filter < FILTERS; filter++) {
      int dropped = filter;
      numbers = numbers.filter(number -> number % (FILTERS + 1) != dropped);
    }
    numbers.sinkTo(new DiscardingSink<>());
    Erebus.attach(env);
    JobClient job = env.executeAsync();

    HAVE_EMITTED.await();
    Thread.sleep(SETTLING.toMillis());
    long[] before = cpuNanos();
    Thread.sleep(IDLING.toMillis());
    long[] after = cpuNanos();
    StringBuilder figures = new StringBuilder();
    for (int at = 0; at < after.length; at++) {
      figures.append(100.0 * (after[at] - before[at]) / IDLING.toNanos()).append(' ');
    }

    long start = System.nanoTime();
    MAY_END.countDown();
    job.getJobExecutionResult().get();
    Files.writeString(Path.of(args[0]), figures.append((System.nanoTime() - start) / 1e9));
    Runtime.getRuntime().halt(0);
  }

  /** The Java threads leave out the JIT's, which work in bursts for minutes after a job starts. */
  private static long[] cpuNanos() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long java = 0;
    long erebus = 0;
    for (ThreadInfo thread : threads.getThreadInfo(threads.getAllThreadIds())) {
      if (thread != null && thread.getThreadId() != Thread.currentThread().getId()) {
        long nanos = Math.max(0, threads.getThreadCpuTime(thread.getThreadId()));
        java += nanos;
        erebus += thread.getThreadName().startsWith("erebus") ? nanos : 0;
      }
    }
    long whole = ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    return new long[] {whole, java, erebus};
  }

  @SuppressWarnings("deprecation")
  private static final class Burst implements ParallelSourceFunction<Long> {
    private static final long serialVersionUID = 1L;

    @Override
    public void run(SourceContext<Long> output) throws InterruptedException {
      synchronized (output.getCheckpointLock()) {
        for (long number = 0; number < TUPLES; number++) {
          output.collectWithTimestamp(number, number);
        }
      }
      HAVE_EMITTED.countDown();
      MAY_END.await();
    }

    @Override
    public void cancel() {
      MAY_END.countDown();
    }
  }
}
