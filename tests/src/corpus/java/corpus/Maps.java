package corpus;

import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Maps, flatMaps and process functions as people write them. */
final class Maps {
  private static final Logger LOG = LoggerFactory.getLogger(Maps.class);
  private static final Map<String, Integer> WEIGHTS = Map.of("a", 1, "b", 2);
  private static final OutputTag<Out> ASIDE = new OutputTag<Out>("aside") {};

  private Maps() {}

  static void addTo(Corpus corpus) {
    values(corpus);
    objects(corpus);
    flat(corpus);
  }

  private static void values(Corpus corpus) {
    corpus.map(
        "copies", "i l d s t n", in -> new Out().i(in.i).l(in.l).d(in.d).s(in.s).t(in.t).n(in.n));
    corpus.map("renames", "i s", in -> new Out().i(in.inner.x).s(in.inner.name));
    corpus.map(
        "arithmetic",
        "i l d",
        in -> new Out().i(in.i * 3 - in.j / 2 + 7).l(in.l % 7 + in.i).d(-in.d / in.j + in.f));
    corpus.map("wraps", "i l", in -> new Out().i(in.i + 1 + Integer.MAX_VALUE).l(in.i * in.i));
    corpus.map("casts", "i l d", in -> new Out().i((int) in.l).l((long) in.d).d((float) in.l));
    corpus.map(
        "math",
        "i l d n",
        in ->
            new Out()
                .i(Math.abs(in.i))
                .l(Math.round(in.d))
                .d(Math.max(Math.floor(in.d), Math.sqrt(in.j)))
                .n(Math.floorMod(in.i, 7)));
    corpus.map("float arithmetic", "i d", in -> new Out().i(Math.round(in.f)).d(in.f * 0.1f));
    corpus.map(
        "case",
        "s t",
        in -> new Out().s(in.s.toUpperCase(Locale.ROOT).trim()).t(in.s.toLowerCase()));
    corpus.map(
        "concatenation",
        "s t",
        in ->
            new Out()
                .s("p" + in.t + '/' + in.i + in.b + in.c + in.n + in.level)
                .t(new StringBuilder(in.s).append(in.l).toString()));
    corpus.map(
        "positions",
        "i s n",
        in ->
            new Out()
                .i(in.s.length())
                .s(in.s.isEmpty() ? "" : in.s.substring(1))
                .n(in.s.indexOf("x")));
    corpus.map(
        "replaces",
        "s b",
        in -> new Out().s(in.s.replace("l", "LL").replace('a', 'o')).b(in.s.contains("ck")));
    corpus.map(
        "csv",
        "s i d",
        in -> {
          String[] cells = in.csv.split(",");
          return new Out()
              .s(cells[0])
              .i(Integer.parseInt(cells[1]))
              .d(Double.parseDouble(cells[2]));
        });
    corpus.map(
        "ternary",
        "i s n",
        in ->
            new Out()
                .i(in.b ? in.i : in.j)
                .s(in.t == null ? "none" : in.t)
                .n(in.d > 0 ? in.n : null));
    corpus.map(
        "branches",
        "i s",
        in -> {
          if (in.j == 0) {
            return new Out().i(in.i).s("zero");
          } else if (in.d > 1 || in.b) {
            return new Out().i(in.i).s(in.s);
          }
          return new Out().i(in.i);
        });
    corpus.map(
        "enum switch",
        "i s",
        in -> {
          Out out = new Out().s(in.level.name());
          switch (in.level) {
            case HIGH:
              return out.i(in.i);
            case LOW:
              return out.i(-1);
            default:
              return out.i(in.level.ordinal());
          }
        });
    corpus.map(
        "lookup", "n i", in -> new Out().n(WEIGHTS.get(in.s)).i(in.counts.getOrDefault("a", -1)));
    corpus.map(
        "sizes", "i l s", in -> new Out().i(in.numbers[0]).l(in.parts.length).s(in.words.get(1)));
    corpus.map(
        "counted loop",
        "l",
        in -> {
          long sum = 0;
          for (int power = 0; power < 3; power++) {
            sum = sum * 2 + in.j;
          }
          return new Out().l(sum);
        });
    corpus.map(
        "open loop",
        "s -l",
        in -> {
          Out out = new Out().s(in.s);
          for (int number : in.numbers) {
            out.l += number;
          }
          return out;
        });
    corpus.map(
        "caught",
        "s -i",
        in -> {
          Out out = new Out().s(in.s);
          try {
            out.i = Integer.parseInt(in.s);
          } catch (NumberFormatException e) {
            out.i = -1;
          }
          return out;
        });
    corpus.map(
        "logs",
        "s",
        in -> {
          LOG.debug("saw {} at {} {}", in, in.at, in.s);
          return new Out().s(in.s);
        });
    corpus.map(
        "unknown call",
        "s -t -d",
        in -> new Out().t(UUID.randomUUID().toString()).d(Math.exp(in.d)).s(in.s));
  }

  private static void objects(Corpus corpus) {
    TypeInformation<In> same = TypeInformation.of(In.class);
    corpus.map("identity", "i s ~inner ~words", same, in -> in);
    corpus.map(
        "mutates",
        "i j s inner.x",
        same,
        in -> {
          in.setI(in.j + 1);
          in.j = in.i * 2;
          in.inner.x++;
          return in;
        });
    corpus.map(
        "mutates at times",
        "s l",
        same,
        in -> {
          if (in.b) {
            in.s = in.key;
          }
          return in;
        });
    corpus.map(
        "adds to a list",
        "s -words",
        same,
        in -> {
          in.words.add("more");
          return in;
        });
    corpus.map(
        "fields",
        "c level f ~inner",
        in -> {
          Out out = new Out();
          out.c = in.c;
          out.level = in.level;
          out.f = in.f;
          out.inner = in.spare;
          return out;
        });
    corpus.map(
        "nested or null",
        "inner.x inner.name",
        in -> {
          Out out = new Out();
          out.inner = in.b ? new In.Inner(in.i, in.s) : null;
          return out;
        });
    corpus.map(
        "tuple", "f0 f1", Types.TUPLE(Types.STRING, Types.LONG), in -> Tuple2.of(in.s, in.l));
    corpus.map("row", "f0 f1", Types.ROW(Types.STRING, Types.INT), in -> Row.of(in.t, in.i));
    corpus.map("bare", "value", Types.INT, In::getI);
    corpus.map("constructor", "i s", TypeInformation.of(Built.class), Built::new);
    corpus.map(
        "builder",
        "i s",
        TypeInformation.of(Built.class),
        in -> new Built.Builder().number(in.j).text(in.t).build());
    corpus.map("reuses", "i s -l", new Reusing());
    corpus.map(
        "keeps state",
        "s -l",
        new RichMapFunction<In, Out>() {
          private long count;

          @Override
          public Out map(In in) {
            return new Out().s(in.s).l(count++);
          }
        });
  }

  private static void flat(Corpus corpus) {
    corpus.flatMap(
        "passes some",
        "i s",
        (in, out) -> {
          if (in.b) {
            out.collect(new Out().i(in.i).s(in.s));
          }
        });
    corpus.flatMap(
        "gives two",
        "s -i",
        (in, out) -> {
          out.collect(new Out().s(in.s).i(in.i));
          out.collect(new Out().s(in.s).i(in.j));
        });
    corpus.flatMap(
        "elements",
        "~i ~s t",
        (in, out) -> {
          for (In.Inner part : in.parts) {
            out.collect(new Out().i(part.x).s(part.name).t(in.t));
          }
        });
    corpus.flatMap(
        "iterator",
        "~s ~i l",
        (in, out) -> {
          for (String word : in.words) {
            for (int at = 0; at < in.numbers.length; at++) {
              out.collect(new Out().s(word).i(in.numbers[at] + 1).l(in.l));
            }
          }
        });
    corpus.flatMap(
        "for each",
        "~s i",
        (in, out) -> in.words.forEach(word -> out.collect(new Out().s(word).i(in.i))));
    corpus.flatMap(
        "swallows",
        "~i s",
        (in, out) -> {
          try {
            out.collect(new Out().s(in.key).i(Integer.parseInt(in.s)));
          } catch (NumberFormatException e) {
            LOG.debug("skipped", e);
          }
        });
    SingleOutputStreamOperator<Out> split =
        corpus.source.process(
            new ProcessFunction<In, Out>() {
              @Override
              public void processElement(In in, Context context, Collector<Out> out) {
                if (in.b) {
                  out.collect(new Out().i(in.i).l(context.timestamp()));
                } else {
                  context.output(ASIDE, new Out().i(in.j));
                }
              }
            });
    corpus.add("process", "i l", split);
    corpus.addAside("process", "i", split, ASIDE);
  }

  public static final class Built {
    public int i;
    public String s;

    public Built() {}

    Built(In in) {
      i = in.getI();
      s = in.s;
    }

    static final class Builder {
      private int number;
      private String text;

      Builder number(int value) {
        number = value;
        return this;
      }

      Builder text(String value) {
        text = value;
        return this;
      }

      Built build() {
        Built built = new Built();
        built.i = number;
        built.s = Objects.requireNonNullElse(text, "none");
        return built;
      }
    }
  }

  private static final class Reusing extends RichMapFunction<In, Out> {
    private transient Out reused;

    @Override
    public void open(OpenContext context) {
      reused = new Out();
    }

    @Override
    public Out map(In in) {
      reused.i = in.i;
      reused.s = in.s;
      if (in.b) {
        reused.l = in.l;
      }
      return reused;
    }
  }
}
