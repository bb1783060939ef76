package dev.erebus.examples.syn;

import dev.erebus.Erebus;
import dev.erebus.examples.common.Example;
import dev.erebus.examples.common.TimeRanges;
import dev.erebus.examples.source.Feed;
import org.apache.flink.streaming.api.datastream.DataStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** SYN: one filter, with a chosen share of tuples pruned and a chosen share of those explained. */
@Command(name = "syn", description = "drops a set share of synthetic tuples")
public final class Synthetic extends Example<Item> {
  private static final long DEFAULT_TUPLES = 1_000_000;

  @Option(
      names = "--pruned",
      paramLabel = "PERCENT",
      description = "share of the tuples that F1 drops (default 75)")
  private int pruned = 75;

  @Option(
      names = "--matched",
      paramLabel = "PERCENT",
      description = "share of those that P1 or P2 matches (default 1)")
  private int matched = 1;

  public Synthetic() {
    super("SYN");
  }

  public static void main(String[] args) throws Exception {
    new Synthetic().runAsMain(args);
  }

  @Override
  public DataStream<Item> query(DataStream<Item> items) {
    Erebus.attach(items.getExecutionEnvironment());
    return items.filter(item -> item.keep).name("F1");
  }

  @Override
  protected String p1(TimeRanges ranges) {
    return "tag < " + matched;
  }

  /** The paper has no second predicate. This one matches the same share by more conditions. */
  @Override
  protected String p2(TimeRanges ranges) {
    return ("(id % 2 = 0 AND tag < " + matched + ")")
        + (" OR (id % 2 = 1 AND tag >= " + (100 - matched) + ")");
  }

  @Override
  protected boolean isWindowed() {
    return false;
  }

  @Override
  protected Feed<Item> feed() {
    requireRange("--pruned", pruned, 0, 100);
    requireRange("--matched", matched, 0, 100);
    return new GeneratedItems(seed, pruned).first(tuples(DEFAULT_TUPLES));
  }
}
