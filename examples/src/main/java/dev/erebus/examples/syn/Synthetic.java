package dev.erebus.examples.syn;

import dev.erebus.Erebus;
import dev.erebus.examples.common.Arguments;
import dev.erebus.examples.common.Example;
import dev.erebus.examples.common.Option;
import dev.erebus.examples.common.TimeRanges;
import dev.erebus.examples.source.Feed;
import org.apache.flink.streaming.api.datastream.DataStream;

/** SYN: one filter, with a chosen share of tuples pruned and a chosen share of those explained. */
public final class Synthetic extends Example<Item> {
  private static final long DEFAULT_TUPLES = 1_000_000;

  private static final Option PRUNED =
      Option.withValue("--pruned", "PERCENT", "share of the tuples that F1 drops (default 75)");
  private static final Option MATCHED =
      Option.withValue("--matched", "PERCENT", "share of those that P1 or P2 matches (default 1)");

  public Synthetic() {
    super("SYN", "drops a set share of synthetic tuples", PRUNED, MATCHED);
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
  protected String p1(TimeRanges ranges, Arguments arguments) {
    return "tag < " + matched(arguments);
  }

  /** The paper has no second predicate. This one matches the same share by more conditions. */
  @Override
  protected String p2(TimeRanges ranges, Arguments arguments) {
    long matched = matched(arguments);
    return ("(id % 2 = 0 AND tag < " + matched + ")")
        + (" OR (id % 2 = 1 AND tag >= " + (100 - matched) + ")");
  }

  @Override
  protected boolean isWindowed() {
    return false;
  }

  @Override
  protected Feed<Item> feed(Arguments arguments) {
    matched(arguments); // Refuses a faulty value even if no predicate uses it.
    int pruned = (int) arguments.wholeNumber(PRUNED, 0, 100, 75);
    return new GeneratedItems(seed(arguments), pruned).first(tuples(arguments, DEFAULT_TUPLES));
  }

  private static long matched(Arguments arguments) {
    return arguments.wholeNumber(MATCHED, 0, 100, 1);
  }
}
