import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.util.Collector;

/** Fifty operators, with names and values that a page could take for markup or round off. */
public final class Tangle {
  private static final String MARKUP = "</script><img src=x onerror=alert(1)>\u001b[2J\u202e";
  private static final long START = 1_714_996_800_000L;

  public static final class Item {
    public long id;
    public int size;
    public String note;
  }

  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.setParallelism(1);
    DataStream<Item> items =
        env.fromSequence(0, 2999)
            .name("Numbers")
            .map(Tangle::item)
            .name("Parse")
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Item>forMonotonousTimestamps()
                    .withTimestampAssigner((item, previous) -> START + item.size * 1000L))
            .name("Stamp")
            .filter(item -> item.size >= 2500)
            .name(MARKUP);
    List<DataStream<Item>> branches = new ArrayList<>();
    for (int branch = 1; branch <= 8; branch++) {
      DataStream<Item> stream = items;
      for (int step = 1; step <= 5; step++) {
        int unwanted = 2500 + branch * 10 + step;
        stream =
            stream.filter(item -> item.size != unwanted).name("Rule " + branch + "." + step);
      }
      branches.add(stream);
    }
    DataStream<Item> left = branches.subList(0, 4).stream().reduce(DataStream::union).get();
    DataStream<Item> right = branches.subList(4, 8).stream().reduce(DataStream::union).get();
    right.keyBy(item -> item.size).process(new Pass()).name("Audit").sinkTo(sink()).name("Log");
    left.filter(item -> item.size > 0)
        .name("A name that is very much too long to fit into its box")
        .union(right.filter(item -> item.size > 1).name("Right"))
        .filter(item -> item.size < 2990)
        .name("Last")
        .sinkTo(sink())
        .name("Out");
    env.execute("<b>Tangle</b>");
  }

  private static Item item(long number) {
    Item item = new Item();
    item.id = Long.MAX_VALUE - number;
    item.size = (int) number;
    item.note = MARKUP;
    return item;
  }

  private static DiscardingSink<Item> sink() {
    return new DiscardingSink<>();
  }

  private static final class Pass extends KeyedProcessFunction<Integer, Item, Item> {
    @Override
    public void processElement(Item item, Context context, Collector<Item> out) {
      out.collect(item);
    }
  }
}
