package corpus;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** The input of every function in the corpus. Only t, n and spare are ever null. */
public class In implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String[] TEXTS = {
    "a",
    "b",
    "click",
    "CLICK",
    "cl\u0131ck",
    " pad ",
    "",
    "it's",
    "\uD83D\uDE00x",
    "Stra\u00dfe",
    "Aa",
    "BB",
    "12"
  };
  private static final String[] JSON_VALUES = {
    "null",
    "\"u42\"",
    "\"7\"",
    "7",
    "-3",
    "2.5",
    "true",
    "{\"id\":\"x\"}",
    "[1,2]",
    "\"inf\"",
    "\"{\\\"id\\\":1}\""
  };

  public enum Level {
    LOW,
    MID,
    HIGH
  }

  public static class Inner implements Serializable {
    private static final long serialVersionUID = 1L;
    public int x;
    public String name;

    public Inner() {}

    public Inner(int x, String name) {
      this.x = x;
      this.name = name;
    }
  }

  public long at;
  public String key;
  public int i;
  public int j;
  public long l;
  public double d;
  public float f;
  public boolean b;
  public char c;
  public String s;
  public String t;
  public Integer n;
  public Level level;
  public Inner inner;
  public Inner spare;
  public int[] numbers;
  public Inner[] parts;
  public List<String> words;
  public Map<String, Integer> counts;
  public String csv;
  public String wildJson;
  public String tidyJson;

  public int getI() {
    return i;
  }

  /** Its name lies. */
  public int getJ() {
    return i + 1;
  }

  public void setI(int i) {
    this.i = i;
  }

  static In generate(long at) {
    Random random = new Random(at * 7919 + 13);
    In in = new In();
    in.at = at;
    in.key = pick(random, "k1", "k2", "K2");
    in.i = pick(random, 0, 1, -1, 5, 6, -7, 100, 1000, Integer.MAX_VALUE, Integer.MIN_VALUE);
    in.j = random.nextInt(4);
    in.l = pick(random, 0L, 3L, -4L, 60_000L, 1L << 40, (1L << 53) + 1, Long.MIN_VALUE);
    in.d =
        pick(
            random,
            0.0,
            -0.0,
            0.5,
            -2.5,
            2.5,
            0.1,
            7.0,
            1e19,
            Double.NaN,
            Double.NEGATIVE_INFINITY);
    in.f = pick(random, 0f, 0.1f, -1.5f, 16777216f, Float.NaN);
    in.b = random.nextBoolean();
    in.c = pick(random, 'a', 'Z', '\u00e9');
    in.s = pick(random, TEXTS);
    in.t = random.nextInt(3) == 0 ? null : pick(random, TEXTS);
    in.n = pick(random, null, 1, 5, 1000);
    in.level = pick(random, Level.values());
    in.inner = new Inner(random.nextInt(3), pick(random, TEXTS));
    in.spare = random.nextBoolean() ? null : new Inner(random.nextInt(9), "spare");
    in.numbers = random.ints(1 + random.nextInt(3), 0, 9).toArray();
    in.parts =
        IntStream.range(0, random.nextInt(4))
            .mapToObj(x -> new Inner(x, pick(random, TEXTS)))
            .toArray(Inner[]::new);
    in.words = new ArrayList<>(List.of(pick(random, TEXTS), pick(random, TEXTS)));
    in.counts = new HashMap<>(Map.of(pick(random, "a", "b"), random.nextInt(5)));
    in.csv =
        pick(random, "", "x") + "," + random.nextInt(50) + "," + pick(random, "1.5", "2e3", " 3 ");
    in.wildJson =
        "{\"k\":1" + (random.nextInt(4) == 0 ? "" : ",\"user\":" + pick(random, JSON_VALUES)) + "}";
    in.tidyJson =
        "{\"user\":"
            + pick(random, "\"u1\"", "\"u42\"", "5", "null")
            + pick(random, "", ",\"n\":3", ",\"n\":\"4\"", ",\"n\":2.9", ",\"n\":null")
            + "}";
    return in;
  }

  @SafeVarargs
  private static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
