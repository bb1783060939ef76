package corpus;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.evictors.CountEvictor;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** Windows, aggregates, joins and keyed functions. */
final class Groups {
  private static final TypeInformation<Out> OUT = TypeInformation.of(Out.class);

  private Groups() {}

  static void addTo(Corpus corpus) {
    functions(corpus);
    folds(corpus);
    joins(corpus);
  }

  private static void functions(Corpus corpus) {
    corpus.apply(
        "key and bounds",
        "s t l -i",
        (key, window, tuples, out) -> {
          In first = tuples.iterator().next();
          out.collect(new Out().s(key).t(first.key.toLowerCase()).l(window.getEnd()).i(first.i));
        });
    corpus.apply(
        "all but the first",
        "s",
        (key, window, tuples, out) -> {
          Iterator<In> rest = tuples.iterator();
          rest.next();
          rest.forEachRemaining(in -> out.collect(new Out().s(in.key).i(in.i)));
        });
    corpus.apply(
        "extremes",
        "~i ~d s -l ~all",
        (key, window, tuples, out) -> {
          Out result = new Out().i(Integer.MAX_VALUE).d(Double.NEGATIVE_INFINITY);
          List<String> all = new ArrayList<>();
          for (In in : tuples) {
            result.i = Math.min(result.i, in.i);
            if (in.d > result.d) {
              result.d = in.d;
            }
            result.s = in.key;
            result.l++;
            all.add(in.s);
          }
          result.all = all.toArray(new String[0]);
          out.collect(result);
        });
    corpus.apply(
        "last",
        "s -t",
        (key, window, tuples, out) -> {
          In last = null;
          for (In in : tuples) {
            last = in;
          }
          out.collect(new Out().s(last.key).t(last.s));
        });
    corpus.apply(
        "each",
        "s -i",
        (key, window, tuples, out) ->
            tuples.forEach(in -> out.collect(new Out().s(in.key).i(in.i))));
    corpus.window(
        "tuple key",
        "s i -l",
        in -> Tuple2.of(in.key, in.j % 2),
        Types.<Tuple2<String, Integer>>TUPLE(Types.STRING, Types.INT),
        windows ->
            windows.apply(
                (key, window, tuples, out) ->
                    out.collect(new Out().s(key.f0).i(key.f1).l(tuples.iterator().next().j)),
                OUT));
    corpus.window(
        "aggregate and process",
        "s l ~i",
        windows ->
            windows.aggregate(
                new Least(),
                new ProcessWindowFunction<Integer, Out, String, TimeWindow>() {
                  @Override
                  public void process(
                      String key, Context context, Iterable<Integer> least, Collector<Out> out) {
                    out.collect(
                        new Out().s(key).l(context.window().getStart()).i(least.iterator().next()));
                  }
                }));
    corpus.keyed(
        "timers",
        "s -i",
        keyed ->
            keyed.process(
                new KeyedProcessFunction<String, In, Out>() {
                  @Override
                  public void processElement(In in, Context context, Collector<Out> out) {
                    context.timerService().registerEventTimeTimer(in.at);
                    out.collect(new Out().s(in.key).i(in.i));
                  }

                  @Override
                  public void onTimer(long time, OnTimerContext context, Collector<Out> out) {
                    out.collect(new Out().s(context.getCurrentKey()));
                  }
                }));
  }

  private static void folds(Corpus corpus) {
    corpus.window("sum", "key -i -j", windows -> windows.sum("i"));
    corpus.window("max", "key ~d -s", windows -> windows.max("d"));
    corpus.window("min of nested", "key ~inner.x", windows -> windows.min("inner.x"));
    corpus.window(
        "reduce",
        "key ~l -i -s",
        windows ->
            windows.reduce(
                (a, b) -> {
                  a.i += b.i;
                  a.l = a.l > b.l ? a.l : b.l;
                  return a;
                }));
    corpus.window("picks", "key ~i -s", windows -> windows.reduce((a, b) -> a.i <= b.i ? a : b));
    corpus.window(
        "accumulator", "s t ~i ~all -l -d", windows -> windows.aggregate(new Summarise()));
    corpus.keyed(
        "sessions",
        "s -i",
        keyed ->
            keyed
                .window(EventTimeSessionWindows.withGap(Duration.ofMillis(40)))
                .aggregate(new Summarise()));
    corpus.keyed("rolling", "key -l", keyed -> keyed.sum("l"));
    corpus.window("evicts", "key -i", windows -> windows.evictor(CountEvictor.of(2)).max("i"));
  }

  private static void joins(Corpus corpus) {
    corpus.join(
        "join",
        "i -l s -d ~n | -i l s -d ~n",
        (left, right) ->
            new Out()
                .i(left.i)
                .l(right.l)
                .s(right.key)
                .d(left.d - right.d)
                .n(Math.min(left.j, right.j)));
    corpus.coGroup(
        "coGroup",
        "~i -l | -i ~l",
        (lefts, rights, out) -> {
          Out result = new Out();
          for (In left : lefts) {
            result.i = Math.max(result.i, left.i);
          }
          for (In right : rights) {
            result.l = Math.min(result.l, right.l);
          }
          out.collect(result);
        });
    corpus.coGroup(
        "outer join",
        "s -i | s -i",
        (lefts, rights, out) -> {
          for (In left : lefts) {
            out.collect(new Out().s(left.key).i(left.i));
          }
        });
  }

  static final class Least implements AggregateFunction<In, Tuple2<Integer, Long>, Integer> {
    @Override
    public Tuple2<Integer, Long> createAccumulator() {
      return Tuple2.of(Integer.MAX_VALUE, 0L);
    }

    @Override
    public Tuple2<Integer, Long> add(In in, Tuple2<Integer, Long> soFar) {
      return Tuple2.of(Math.min(soFar.f0, in.i), soFar.f1 + 1);
    }

    @Override
    public Integer getResult(Tuple2<Integer, Long> all) {
      return all.f0;
    }

    @Override
    public Tuple2<Integer, Long> merge(Tuple2<Integer, Long> a, Tuple2<Integer, Long> b) {
      return Tuple2.of(Math.min(a.f0, b.f0), a.f1 + b.f1);
    }
  }

  public static final class Summary {
    public String key;
    public int greatest = Integer.MIN_VALUE;
    public long count;
    public double last;
    public List<String> texts = new ArrayList<>();
  }

  /** Its merge forgets the second's greatest. */
  static final class Summarise implements AggregateFunction<In, Summary, Out> {
    @Override
    public Summary createAccumulator() {
      return new Summary();
    }

    @Override
    public Summary add(In in, Summary summary) {
      if (summary.key == null) {
        summary.key = in.key;
      }
      summary.greatest = Math.max(summary.greatest, in.i);
      summary.count++;
      summary.last = in.d;
      summary.texts.add(in.s);
      return summary;
    }

    @Override
    public Out getResult(Summary summary) {
      Out out =
          new Out()
              .s(summary.key)
              .t("of " + summary.key)
              .i(summary.greatest)
              .l(summary.count)
              .d(summary.last);
      out.all = summary.texts.toArray(new String[0]);
      return out;
    }

    @Override
    public Summary merge(Summary one, Summary other) {
      one.count += other.count;
      return one;
    }
  }
}
