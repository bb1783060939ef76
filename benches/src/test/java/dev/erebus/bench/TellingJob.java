package dev.erebus.bench;

import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** A job that never attaches Erebus, and one of whose sinks is told whether it is on. */
public final class TellingJob {
  private TellingJob() {}

  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.setParallelism(1);
    String enabled =
        env.getConfiguration()
            .get(ConfigOptions.key("erebus.enabled").stringType().noDefaultValue());
    DataStream<Long> even =
        env.fromSequence(1, 800).map(TellingJob::slowly).filter(n -> n % 2 == 0);
    even.sinkTo(new DiscardingSink<>()).name("<steady>");
    even.map(n -> n + enabled).sinkTo(new DiscardingSink<>()).name("telling");
    env.execute();
  }

  /** However fast the machine, the job lasts long enough to be measured. */
  private static Long slowly(Long number) throws InterruptedException {
    Thread.sleep(1);
    return number;
  }
}
