import java.util.Random;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.MapFunction;

/** The functions that tests/inference.rs reads. A map gives a number, and a filter keeps an order. */
final class Functions {
  static int rate = 2;

  static final class Order {
    int count;
    int price;
  }

  static final class Product implements MapFunction<Order, Integer> {
    public Integer map(Order order) {
      return order.count * order.price + 1;
    }
  }

  static final class Branch implements MapFunction<Order, Integer> {
    public Integer map(Order order) {
      return order.count > 10 ? order.price : 0;
    }
  }

  static final class Helper implements MapFunction<Order, Integer> {
    public Integer map(Order order) {
      return distance(order.count, order.price);
    }

    private static int distance(int one, int other) {
      return Math.abs(one - other);
    }
  }

  static final class Captured implements MapFunction<Order, Integer> {
    private final int fee;

    Captured(int fee) {
      this.fee = fee;
    }

    public Integer map(Order order) {
      return order.price + fee;
    }
  }

  static final class Counter implements MapFunction<Order, Integer> {
    private int total;

    public Integer map(Order order) {
      return total += order.price;
    }
  }

  static final class Static implements MapFunction<Order, Integer> {
    public Integer map(Order order) {
      return order.price * rate;
    }
  }

  static final class Dice implements MapFunction<Order, Integer> {
    public Integer map(Order order) {
      return order.price + new Random().nextInt();
    }
  }

  static final class Cheap implements FilterFunction<Order> {
    public boolean filter(Order order) {
      return order.price < 5 && order.count != 0;
    }
  }

  static final class Spoiling implements FilterFunction<Order> {
    public boolean filter(Order order) {
      return order.count-- > 0;
    }
  }
}
