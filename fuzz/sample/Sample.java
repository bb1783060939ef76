import org.apache.flink.api.common.functions.MapFunction;

/** The seed of the class reader: javac --release 11 *.java, beside the classes that it gives. */
public final class Sample implements MapFunction<String, String> {
  @Override
  public String map(String text) {
    long sum = 0;
    for (int weight : new int[] {3, 5, 7}) {
      sum += weight * 2L;
    }
    switch (text.length()) {
      case 0:
        return "none";
      case 1:
      case 2:
        return text.trim() + sum;
      default:
        return half(text.length()) > 2.5 ? text.substring(1) : text.toUpperCase();
    }
  }

  private static double half(int length) {
    return Math.abs(length) / 2.0;
  }

  static int parsed(String text) {
    try {
      return Integer.parseInt(text);
    } catch (NumberFormatException e) {
      return -1;
    }
  }
}
