package com.example;

import dev.erebus.Erebus;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Prints an invoice for each of 20 orders, apart from the five of less than 50. */
public final class Orders {
  private Orders() {}

  public static class Order {
    public long id;
    public long amount;
  }

  public static class Invoice {
    public long number;

    @Override
    public String toString() {
      return "invoice " + number;
    }
  }

  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    Erebus.attach(env);
    env.fromSequence(0, 19)
        .map(Orders::order)
        .filter(order -> order.amount >= 50)
        .name("large")
        .map(Orders::invoice)
        .print();
    env.execute("orders");
  }

  private static Order order(long id) {
    Order order = new Order();
    order.id = id;
    order.amount = id * 10;
    return order;
  }

  private static Invoice invoice(Order order) {
    Invoice invoice = new Invoice();
    invoice.number = order.id + 100;
    return invoice;
  }
}
