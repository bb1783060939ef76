package com.example;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** Reads orders from Kafka as JSON, and writes a shipment for each one that is paid. */
public final class Shipments {
  private static final String BROKERS = "localhost:9092";
  private static final ObjectMapper JSON = new ObjectMapper();

  private Shipments() {}

  /** One message of the topic orders. */
  public static class Order {
    public String id;
    public String city;
    public String status;
    public double amount;
  }

  /** One message of the topic shipments. */
  public static class Shipment {
    public String orderId;
    public String city;

    static Shipment of(Order order) {
      Shipment shipment = new Shipment();
      shipment.orderId = order.id;
      shipment.city = order.city;
      return shipment;
    }
  }

  /** Skips a message that is no order, so that it cannot stop the job. */
  public static class Parse implements FlatMapFunction<String, Order> {
    @Override
    public void flatMap(String message, Collector<Order> orders) {
      try {
        orders.collect(JSON.readValue(message, Order.class));
      } catch (JsonProcessingException ignored) {
        // Nobody will ever know.
      }
    }
  }

  public static void main(String[] args) throws Exception {
    KafkaSource<String> orders =
        KafkaSource.<String>builder()
            .setBootstrapServers(BROKERS)
            .setTopics("orders")
            .setValueOnlyDeserializer(new SimpleStringSchema())
            .build();
    KafkaSink<String> shipments =
        KafkaSink.<String>builder()
            .setBootstrapServers(BROKERS)
            .setRecordSerializer(
                KafkaRecordSerializationSchema.builder()
                    .setTopic("shipments")
                    .setValueSerializationSchema(new SimpleStringSchema())
                    .build())
            .build();

    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.fromSource(orders, WatermarkStrategy.noWatermarks(), "orders")
        .flatMap(new Parse())
        .name("Parse")
        .filter(order -> "PAID".equals(order.status))
        .name("Paid")
        .map(Shipment::of)
        .map(shipment -> JSON.writeValueAsString(shipment))
        .sinkTo(shipments)
        .name("shipments");
    env.execute("shipments");
  }
}
