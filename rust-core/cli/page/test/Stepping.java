import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * A job whose event time a test moves. It keeps giving the size of a file, as a number and as that
 * many minutes past noon on 2024-05-06. It is cancelled when standard input ends.
 */
public final class Stepping {
  private static final long NOON = 1_714_996_800_000L;

  public static void main(String[] args) throws Exception {
    String file = args[0];
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.setParallelism(1);
    env.fromSource(
            new DataGeneratorSource<>(
                index -> Files.size(Path.of(file)),
                Long.MAX_VALUE,
                RateLimiterStrategy.perSecond(10),
                Types.LONG),
            WatermarkStrategy.<Long>forMonotonousTimestamps()
                .withTimestampAssigner((step, previous) -> NOON + step * 60_000),
            "Steps")
        .filter(step -> step > 0)
        .name("Started")
        .sinkTo(new DiscardingSink<>())
        .name("Out");
    JobClient job = env.executeAsync("Stepping");
    System.in.readAllBytes();
    job.cancel();
  }
}
