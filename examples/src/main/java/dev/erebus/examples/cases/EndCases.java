package dev.erebus.examples.cases;

import dev.erebus.examples.source.Partitions;
import java.util.List;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Results that are missing before the job, or after it. */
final class EndCases {
  static final List<Case> ALL =
      List.of(
          new Case(
              "never-came",
              "no such order reached the job",
              env -> Shop.print(Shop.priced(Shop.orders(env))),
              Case.inFirstMinute("customer = 'dan'")),
          new Case(
              "uncommitted",
              "a file sink with checkpointing off; runs until stopped",
              EndCases::uncommitted,
              Case.inFirstMinute("customer = 'ann'")));

  private EndCases() {}

  /** The files go to a folder in the temporary directory. */
  private static void uncommitted(StreamExecutionEnvironment env) {
    Path folder = new Path(System.getProperty("java.io.tmpdir"), "erebus-uncommitted");
    Shop.source(env, "Orders", Partitions.open(List.of(Shop.ORDERS)), Shop.byTime())
        .sinkTo(FileSink.forRowFormat(folder, new SimpleStringEncoder<Order>()).build())
        .name("Files");
  }
}
