package dev.erebus.bench.json;

import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import org.apache.flink.api.common.typeinfo.TypeHint;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.type.TypeReference;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * Gives invented orders, each some 500 bytes of JSON, to a sink. Its arguments are the form in
 * which the sink gets them, which is text, node or map, and how many there are.
 */
public final class JsonJob {
  /** Far more than a compressor looks back over, so that it meets none twice. */
  private static final int DISTINCT = 1 << 14;

  private static final long START_MILLIS = 1_714_996_800_000L;
  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final TypeReference<Map<String, Object>> MAP = new TypeReference<>() {};
  private static final String[] ORDERS = new String[DISTINCT];

  private JsonJob() {}

  public static void main(String[] args) throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    for (int at = 0; at < DISTINCT; at++) {
      ORDERS[at] = order(at, random);
    }
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.setParallelism(1).getConfig().enableObjectReuse();
    DataStream<String> texts =
        env.fromSequence(1, Long.parseLong(args[1])).map(n -> ORDERS[(int) (n % DISTINCT)]);
    DataStream<?> results =
        switch (args[0]) {
          case "node" -> texts.map(text -> MAPPER.readTree(text));
          case "map" ->
              texts
                  .map(text -> MAPPER.readValue(text, MAP))
                  .returns(new TypeHint<Map<String, Object>>() {});
          default -> texts;
        };
    discard(results);
    env.execute("JSON");
  }

  private static <T> void discard(DataStream<T> results) {
    results.sinkTo(new DiscardingSink<>());
  }

  private static String order(int number, SplittableRandom random) {
    int customer = random.nextInt(50_000);
    return String.format(
        Locale.ROOT,
        """
        {"event_id":"%s","type":"%s","order_id":%d,"created_at":%d,\
        "customer":{"id":%d,"email":"user%d@example.com","tier":"%s","is_new":%b},\
        "shipping":{"country":"%s","postcode":"%05d","method":"%s"},\
        "items":[%s,%s],"payment":{"method":"%s","currency":"EUR","total":%.2f},\
        "source":"checkout-service","version":3}\
        """,
        new UUID(random.nextLong(), random.nextLong()),
        oneOf(random, "order_created", "order_paid", "order_shipped", "order_cancelled"),
        7_000_000 + number,
        START_MILLIS + 20L * number + random.nextInt(20),
        customer,
        customer,
        oneOf(random, "basic", "silver", "gold"),
        random.nextInt(10) == 0,
        oneOf(random, "DE", "FR", "SE", "NL", "PL", "ES"),
        random.nextInt(100_000),
        oneOf(random, "standard", "express", "pickup"),
        item(random),
        item(random),
        oneOf(random, "card", "invoice", "wallet"),
        random.nextInt(50_000) / 100.0);
  }

  private static String item(SplittableRandom random) {
    return String.format(
        Locale.ROOT,
        "{\"sku\":\"SKU-%04d\",\"quantity\":%d,\"unit_price\":%.2f}",
        random.nextInt(2_000),
        1 + random.nextInt(4),
        random.nextInt(10_000) / 100.0);
  }

  private static String oneOf(SplittableRandom random, String... words) {
    return words[random.nextInt(words.length)];
  }
}
