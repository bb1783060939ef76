import dev.erebus.GraphBuilder;
import dev.erebus.TranslatedPredicate;
import dev.erebus.Translator;
import java.time.Duration;
import java.time.Instant;

/**
 * The paper's Example, Parts 3 and 4: which of the tuples that F3 dropped could have led to the
 * missing result? After {@code make dist}:
 *
 * <pre>java -cp dist/erebus-flink.jar examples/translate-java/Translate.java</pre>
 */
public final class Translate {
  static final String EXPECTED =
      "rowtime >= '2013-08-31 22:00' AND rowtime < '2013-09-01 00:20:01'"
          + " AND diff > 4 AND plugUsage < 30";

  static final class PlugUsage {
    final int house;
    final int plug;
    final double usage;

    PlugUsage(int house, int plug, double usage) {
      this.house = house;
      this.plug = plug;
      this.usage = usage;
    }
  }

  public static void main(String[] args) {
    TranslatedPredicate atF3 = smartGrid().translate(EXPECTED).at("F3");
    System.out.println(atF3.input() + ": " + atF3);
    System.out.println("match: " + atF3.match());
    System.out.println("range: " + atF3.from().getAsLong() + " to " + atF3.to().getAsLong());
    atF3.ignored().forEach(ignored -> System.out.println("not checked: " + ignored));

    report(atF3, "t1", new PlugUsage(14, 7, 0.4), "2013-08-31T23:50:00Z");
    report(atF3, "t2", new PlugUsage(14, 7, 0.3), "2013-08-31T18:59:00Z");
  }

  /** The paper's Figure 1, from its two aggregates on. */
  static Translator smartGrid() {
    GraphBuilder graph = new GraphBuilder();
    graph.source("AG1").attribute("house", int.class).attribute("usage", double.class);
    graph.source("AG2").output(PlugUsage.class);
    graph.filter("F3", "AG2");
    graph
        .join("J1", "AG1", "F3")
        .window(Duration.ofSeconds(15))
        .key("house", "house")
        .attribute("house", int.class)
        .attribute("plugUsage", long.class)
        .attribute("diff", double.class)
        .mapping("J1.left", "house", "house")
        .mapping("J1.right", "plugUsage", "round(usage)");
    return graph.filter("F4", "J1").sink("K", "F4").build();
  }

  static void report(TranslatedPredicate predicate, String name, PlugUsage tuple, String time) {
    boolean compatible = predicate.test(tuple, Instant.parse(time).toEpochMilli());
    System.out.println(name + (compatible ? " could" : " could not") + " have led to the result");
  }
}
