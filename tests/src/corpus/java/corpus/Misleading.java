package corpus;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;

/** Functions that look as if they had a mapping or a condition that they do not have. */
final class Misleading {
  private static final Set<String> SEEN = new HashSet<>(List.of("a"));
  private static final int[] TABLE = {1};
  private static final long STARTED = System.nanoTime();
  private static int offset = 1;

  private Misleading() {}

  static void addTo(Corpus corpus) {
    values(corpus);
    references(corpus);
    settings(corpus);
    groups(corpus);
  }

  @SuppressWarnings("checkstyle:StringLiteralEquality")
  private static void values(Corpus corpus) {
    corpus.map("lying getter", "i", in -> new Out().i(in.getJ()));
    corpus.map("narrows", "-i -n", in -> new Out().i((byte) in.i).n(in.i >> 1));
    corpus.map("boxes of two kinds", "b", in -> new Out().b(Long.valueOf(5).equals(in.n)));
    corpus.map("same object", "-b", in -> new Out().b(in.s == "a"));
    corpus.map("same box", "-b", in -> new Out().b(in.n == (Integer) 1000));
    corpus.map(
        "boxed NaN",
        "-b -i",
        in -> new Out().b(Double.valueOf(in.d).equals(in.d + 0.0)).i(Double.compare(in.d, 0)));
    corpus.map("size of a difference", "-i", in -> new Out().i(in.s.compareTo("b")));
    corpus.map("prints a double", "-s", in -> new Out().s("" + in.d));
    corpus.map("splits by a pattern", "-s", in -> new Out().s(in.csv.split("|")[0]));
    corpus.map("splits in two", "-s", in -> new Out().s(in.csv.split(",", 2)[1]));
    corpus.map("Turkish", "-s", in -> new Out().s(in.s.toLowerCase(Locale.forLanguageTag("tr"))));
    corpus.map(
        "reverses",
        "-s",
        in -> {
          StringBuilder text = new StringBuilder(in.key);
          text.reverse();
          return new Out().s(text.toString());
        });
    corpus.map(
        "finally",
        "i",
        in -> {
          Out out = new Out();
          try {
            return out.i(in.i);
          } finally {
            out.i = in.j;
          }
        });
    corpus.map(
        "divides by zero",
        "-i",
        in -> {
          try {
            return new Out().i(in.i / in.j);
          } catch (ArithmeticException e) {
            return new Out().i(7);
          }
        });
    corpus.map(
        "caught further out",
        "-i",
        in -> {
          Out out = new Out().i(in.i);
          try {
            fill(out, in);
          } catch (NullPointerException e) {
            out.l = 1;
          }
          return out;
        });
    corpus.map("recurses", "s -i", in -> new Out().i(digits(in.i)).s(in.s));
    corpus.map(
        "changes on a later round",
        "-i",
        in -> {
          int first = in.j;
          int second = in.j;
          int third = in.j;
          for (int number : in.numbers) {
            first = second;
            second = third;
            third = number;
          }
          return new Out().i(first);
        });
    corpus.filter(
        "hash",
        "?",
        in -> {
          switch (in.s.hashCode()) {
            case 2112:
              return true;
            default:
              return false;
          }
        });
    corpus.flatMap(
        "pairs of elements",
        "~s -t",
        (in, out) -> {
          for (String one : in.words) {
            for (String other : in.words) {
              out.collect(new Out().s(one).t(other));
            }
          }
        });
    corpus.flatMap(
        "streams",
        "-s",
        (in, out) -> {
          out.collect(new Out().s(in.key));
          in.words.stream().map(word -> new Out().s(word)).forEach(out::collect);
        });
  }

  private static void references(Corpus corpus) {
    corpus.map(
        "alias",
        "i",
        in -> {
          Out out = new Out().i(in.i);
          Out other = in.b ? out : new Out();
          other.i = in.j;
          return out;
        });
    corpus.map(
        "alias within the input",
        "i",
        in -> {
          in.spare = in.inner;
          in.spare.x = in.j + 5;
          return new Out().i(in.inner.x);
        });
    corpus.map(
        "through a deque",
        "-i",
        in -> {
          Out out = new Out().i(in.i);
          ArrayDeque<Out> all = new ArrayDeque<>();
          all.add(out);
          all.peek().i = 3;
          return out;
        });
    corpus.map(
        "through an array",
        "-i",
        in -> {
          Out[] both = {new Out().i(in.i), new Out()};
          Out first = both[0];
          both[in.j % 2].i = 3;
          return first;
        });
    corpus.map(
        "through a loop",
        "-i",
        in -> {
          Out out = new Out().i(in.i);
          Out target = new Out();
          for (int number : in.numbers) {
            target.i = number;
            target = out;
          }
          return out;
        });
    corpus.map(
        "through a callback",
        "-i",
        in -> {
          Optional.of(in).ifPresent(own -> own.i = 3);
          return new Out().i(in.i);
        });
    corpus.map(
        "through an element",
        "-i",
        in -> {
          for (In.Inner part : in.parts) {
            part.x = 9;
          }
          return new Out().i(in.parts.length > 0 ? in.parts[0].x : 0);
        });
    corpus.map(
        "through reflection",
        "-i",
        in -> {
          Out out = new Out().i(in.i);
          Out.class.getField("i").setInt(out, 3);
          return out;
        });
    corpus.map(
        "through toString",
        "-i",
        in -> {
          Restless restless = new Restless();
          restless.i = in.j;
          return new Out().s("" + restless).i(restless.i);
        });
    corpus.map(
        "sorts",
        "-i",
        in -> {
          Arrays.sort(in.numbers);
          return new Out().i(in.numbers[0]);
        });
    corpus.map(
        "overrides",
        "i",
        in -> {
          Out other =
              new Out() {
                @Override
                public Out i(int value) {
                  return super.i(value - 1);
                }
              };
          return new Out().i(other.i(in.j).i);
        });
  }

  private static void settings(Corpus corpus) {
    int[] counter = {0};
    List<String> seen = new ArrayList<>();
    Set<String> anyCase = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    anyCase.add("click");
    corpus.map("captured array", "-i", in -> new Out().i(counter[0]++));
    corpus.map("static field", "-i", in -> new Out().i(in.j + offset++));
    corpus.map("static array", "-i", in -> new Out().i(TABLE[0]++));
    corpus.map("static clock", "-l", in -> new Out().l(STARTED));
    corpus.filter(
        "static set",
        "?",
        in -> {
          boolean isKnown = SEEN.contains(in.s);
          SEEN.add(in.s);
          return isKnown;
        });
    corpus.filter("captured list that grows", "?", in -> seen.contains(in.s) || !seen.add(in.s));
    corpus.filter("set with an order", "?", in -> anyCase.contains(in.s));
    corpus.filter("changes its input", "j > 1", in -> (in.i = in.j) > 1);
    corpus.map("set in open", "-i -l -n -s", new Opened());
    corpus.map("set when read", "-i", new Deserialised());
    corpus.map("set by a helper", "-i", new Helped(helped -> helped.amount++));
  }

  private static void groups(Corpus corpus) {
    corpus.window(
        "key with a loose equals",
        "s -i",
        in -> new Loose(in.key, in.j),
        TypeInformation.of(Loose.class),
        windows ->
            windows.apply(
                (key, window, tuples, out) -> out.collect(new Out().s(key.key).i(key.extra)),
                TypeInformation.of(Out.class)));
    corpus.window(
        "key in lower case",
        "s -t",
        in -> in.key.toLowerCase(),
        Types.STRING,
        windows ->
            windows.apply(
                (key, window, tuples, out) ->
                    out.collect(new Out().s(key).t(tuples.iterator().next().key)),
                TypeInformation.of(Out.class)));
    corpus.apply(
        "stops early",
        "-i",
        (key, window, tuples, out) -> {
          int least = Integer.MAX_VALUE;
          for (In in : tuples) {
            least = Math.min(least, in.i);
            if (in.b) {
              break;
            }
          }
          out.collect(new Out().i(least));
        });
    corpus.apply(
        "skips the first",
        "-i -all",
        (key, window, tuples, out) -> {
          Iterator<In> rest = tuples.iterator();
          rest.next();
          Out result = new Out().i(Integer.MAX_VALUE);
          List<String> all = new ArrayList<>(List.of("none"));
          while (rest.hasNext()) {
            In in = rest.next();
            result.i = Math.min(result.i, in.i);
            all.add(in.s);
          }
          result.all = all.toArray(new String[0]);
          out.collect(result);
        });
    corpus.apply(
        "least of some",
        "-i",
        (key, window, tuples, out) -> {
          int least = Integer.MAX_VALUE;
          for (In in : tuples) {
            least = in.b ? Math.min(least, in.i) : least;
          }
          out.collect(new Out().i(least));
        });
    corpus.apply(
        "least so far",
        "-i",
        (key, window, tuples, out) -> {
          int least = Integer.MAX_VALUE;
          for (In in : tuples) {
            least = Math.min(least, in.i);
            out.collect(new Out().i(least));
          }
        });
    corpus.window(
        "forgets at a NaN", "key -d", windows -> windows.reduce((a, b) -> a.d < b.d ? a : b));
    corpus.window(
        "changes the key",
        "-key",
        windows ->
            windows.reduce(
                (a, b) -> {
                  b.key = a.key + "+";
                  return b;
                }));
    corpus.window("sums the key", "-j", in -> in.j, Types.INT, windows -> windows.sum("j"));
    corpus.window("max of an enum", "-level", windows -> windows.max("level"));
    corpus.join(
        "changes its left", "-i s | -i s", (left, right) -> new Out().i(left.j++).s(left.key));
  }

  private static void fill(Out out, In in) {
    out.i = in.spare.x;
  }

  private static int digits(int number) {
    return number == 0 ? 0 : 1 + digits(number / 10);
  }

  private static final class Restless {
    int i;

    @Override
    public String toString() {
      return "at " + i++;
    }
  }

  public static final class Loose {
    public String key;
    public int extra;

    public Loose() {}

    Loose(String key, int extra) {
      this.key = key;
      this.extra = extra;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Loose && key.equals(((Loose) other).key);
    }

    @Override
    public int hashCode() {
      return key.hashCode();
    }
  }

  private static final class Opened extends RichMapFunction<In, Out> {
    private final In.Inner config = new In.Inner(1, "config");
    private int factor = 1;
    private transient long lost = 5;

    @Override
    public void open(OpenContext context) {
      factor = 2;
      configure(config);
    }

    private static void configure(In.Inner config) {
      config.x = 3;
    }

    @Override
    public Out map(In in) {
      return new Out().i(in.j * factor).l(lost).n(config.x).s(config.name);
    }
  }

  private static final class Deserialised implements MapFunction<In, Out> {
    private int amount = 1;

    private void readObject(java.io.ObjectInputStream in)
        throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      amount = 2;
    }

    @Override
    public Out map(In in) {
      return new Out().i(amount);
    }
  }

  private interface Helper extends Serializable {
    void help(Helped helped);
  }

  private static final class Helped implements MapFunction<In, Out> {
    private final Helper helper;
    int amount = 1;

    Helped(Helper helper) {
      this.helper = helper;
    }

    @Override
    public Out map(In in) {
      Out out = new Out().i(amount);
      helper.help(this);
      return out;
    }
  }
}
