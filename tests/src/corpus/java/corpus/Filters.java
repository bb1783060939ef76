package corpus;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.RichFilterFunction;

/** Conditions as people write them. */
final class Filters {
  private static final Set<String> KINDS = Set.of("a", "click");
  private static final Set<String> BLOCKED = new HashSet<>(Arrays.asList("b", "12"));
  private static final long MINUTE = TimeUnit.MINUTES.toMillis(1);
  private static final ObjectMapper JSON = new ObjectMapper();

  private Filters() {}

  static void addTo(Corpus corpus) {
    int limit = Integer.parseInt("5");
    List<Integer> wanted = new ArrayList<>(List.of(1, 5));
    List<String> names = new ArrayList<>(List.of("Aa", "BB"));
    corpus.filter("greater", "d > 0.5", in -> in.d > 0.5);
    corpus.filter("not less", "NOT (d < 0.5)", in -> !(in.d < 0.5));
    corpus.filter(
        "float",
        "CAST(f AS DOUBLE) > 0.1 OR f < CAST(-1.0 AS FLOAT)",
        in -> in.f > 0.1 || in.f < -1);
    corpus.filter("and", "i > 0 AND j <> 2 AND b", in -> in.i > 0 && in.j != 2 && in.b);
    corpus.filter(
        "mixed",
        "i > 5 AND j = 1 OR NOT b AND l < 0",
        in -> in.i > 5 && in.j == 1 || !in.b && in.l < 0);
    corpus.filter("no short circuit", "i > 0 AND b", in -> in.i > 0 & in.b);
    corpus.filter("captured", "i >= 5", in -> in.i >= limit);
    corpus.filter("static", "l % 60000 = 0", in -> in.l % MINUTE == 0);
    corpus.filter("null", "n IS NOT NULL AND n > 1", in -> in.n != null && in.n > 1);
    corpus.filter("equals", "t = 'click'", in -> "click".equals(in.t));
    corpus.filter("differs", "t IS NULL OR t <> 'click'", in -> !"click".equals(in.t));
    corpus.filter("any case", "fold_case(s) = 'click'", in -> in.s.equalsIgnoreCase("Click"));
    corpus.filter("enum", "level = 'HIGH'", in -> in.level == In.Level.HIGH);
    corpus.filter("set", "t IN ('a', 'click')", in -> in.t != null && KINDS.contains(in.t));
    corpus.filter(
        "private set", "s IS NULL OR s NOT IN ('b', '12')", in -> !BLOCKED.contains(in.s));
    corpus.filter("captured list", "n IN (1, 5)", in -> wanted.contains(in.n));
    corpus.filter("captured strings", "?", in -> names.contains(in.t));
    corpus.filter(
        "text",
        "starts_with(s, 'c') OR length(s) = 3",
        in -> in.s.startsWith("c") || in.s.length() == 3);
    corpus.filter("ordered text", "s > 'b'", in -> in.s.compareTo("b") > 0);
    corpus.filter("letter", "c = 'Z'", in -> in.c == 'Z');
    corpus.filter(
        "nested",
        "spare IS NOT NULL AND spare.x > inner.x",
        in -> in.spare != null && in.spare.x > in.inner.x);
    corpus.filter(
        "list", "coalesce(any_match(words, v -> v = 'a'), FALSE)", in -> in.words.contains("a"));
    corpus.filter(
        "map",
        "has_key(counts, 'a') AND counts['a'] > 1",
        in -> in.counts.containsKey("a") && in.counts.get("a") > 1);
    corpus.filter(
        "json", "has_key(wildJson, 'user')", in -> JSON.readTree(in.wildJson).has("user"));
    corpus.filter("reference", "i > 0 AND j < 3", Filters::isUsable);
    corpus.filter("class", "i > 5", new Above(5));
    corpus.filter("in part", "i > 0?", in -> in.i > 0 && in.s.matches("[a-z]+"));
    corpus.filter("one of two", "?", in -> in.i > 0 || in.s.matches("[a-z]+"));
    corpus.filter(
        "loop",
        "?",
        in -> {
          for (int number : in.numbers) {
            if (number > 6) {
              return true;
            }
          }
          return false;
        });
    corpus.filter(
        "switch",
        "s IN ('a', 'click')",
        in -> {
          switch (in.s) {
            case "a":
            case "click":
              return true;
            default:
              return false;
          }
        });
    corpus.filter(
        "anonymous",
        "j = 1",
        new FilterFunction<In>() {
          @Override
          public boolean filter(In in) {
            return in.j == limit - 4;
          }
        });
  }

  private static boolean isUsable(In in) {
    if (in.getI() <= 0) {
      return false;
    }
    return in.j < 3;
  }

  private static final class Above extends RichFilterFunction<In> {
    private int limit;

    Above(int limit) {
      this.limit = limit;
    }

    @Override
    public boolean filter(In in) {
      return in.i > limit;
    }
  }
}
