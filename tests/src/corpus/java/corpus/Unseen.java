package corpus;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.types.Row;

/**
 * Functions whose values change where it is easy to overlook. They are flatMaps and filters, which
 * no live check guards.
 */
final class Unseen {
  private static final TypeInformation<Out> OUT = TypeInformation.of(Out.class);
  private static final TypeInformation<Row> ROW = Types.ROW(Types.STRING, Types.INT);
  private static final Set<String> BACKING = new HashSet<>();
  private static final Set<String> VIEW = Collections.unmodifiableSet(BACKING);
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ObjectMapper SHOUTING = new Shouting();
  private static final Loader RAISER = new Raiser();

  private Unseen() {}

  static void addTo(Corpus corpus) {
    rows(corpus);
    reducedRows(corpus);
    inputs(corpus);
    objects(corpus);
    settings(corpus);
  }

  private static void rows(Corpus corpus) {
    corpus.flatMap(
        "row at a computed position",
        "-f1",
        ROW,
        (in, out) -> {
          Row row = Row.of(in.s, in.i);
          row.setField(Math.min(1, in.j + 1), 7);
          out.collect(row);
        });
    corpus.flatMap(
        "row that is measured",
        "f0 -f1",
        ROW,
        (in, out) -> {
          Row row = new Row(2);
          row.setField(0, in.s);
          row.setField(1, in.b && row.getArity() > 1 ? in.i : in.j);
          out.collect(row);
        });
  }

  private static void reducedRows(Corpus corpus) {
    TypeInformation<Row> named =
        Types.ROW_NAMED(new String[] {"f0", "f1"}, Types.STRING, Types.INT);
    DataStream<Row> rows = corpus.source.map(in -> Row.of(in.key, in.i), named).name("keyed rows");
    corpus.reduceAfter(
        "greatest in a row",
        "f0 ~f1",
        rows,
        (a, b) -> {
          a.setField(1, Math.max(a.<Integer>getFieldAs(1), b.<Integer>getFieldAs(1)));
          return a;
        });
    corpus.reduceAfter(
        "row set by name",
        "-f0",
        rows,
        (a, b) -> {
          a.setField("f0", "several");
          return a;
        });
  }

  private static void inputs(Corpus corpus) {
    corpus.flatMap(
        "last element or none",
        "-s t",
        (in, out) ->
            out.collect(
                new Out()
                    .s(in.parts.length == 0 ? "none" : in.parts[in.parts.length - 1].name)
                    .t(in.t)));
    corpus.flatMap(
        "element that decides",
        "~i ~s",
        (in, out) -> {
          for (In.Inner part : in.parts) {
            out.collect(new Out().i(part.x > 1 ? part.x : 0).s(in.b ? part.name : "other"));
          }
        });
    corpus.flatMap(
        "changes its elements",
        "s -parts ~words",
        TypeInformation.of(In.class),
        (in, out) -> {
          for (In.Inner part : in.parts) {
            part.x++;
          }
          out.collect(in);
        });
    corpus.flatMap(
        "hands out a list of words",
        "s -t -i",
        (in, out) -> {
          Collections.reverse(in.words);
          out.collect(new Out().s(in.s).t(in.words.get(0)).i(new ArrayList<>(in.words).size()));
        });
    corpus.flatMap(
        "hands out a list of objects",
        "-i",
        (in, out) -> {
          Arrays.stream(in.parts).forEach(part -> part.x = 9);
          out.collect(new Out().i(in.parts.length > 0 ? in.parts[0].x : 0));
        });
    corpus.flatMap(
        "gives from a changed tree",
        "-s",
        (in, out) -> {
          JsonNode root = JSON.readTree(in.tidyJson);
          out.collect(new Out().s("first"));
          in.words.add("more");
          root.forEach(node -> out.collect(new Out().s("later")));
        });

    DataStream<Row> rows = corpus.source.map(in -> Row.of(in.s, in.i), ROW).name("rows");
    corpus.addAfter(
        "sets a field of its row",
        "f0 f1",
        rows.flatMap(
            (row, out) -> {
              row.setField(1, row.<Integer>getFieldAs(1) + 1);
              out.collect(row);
            },
            ROW));
    corpus.addAfter(
        "sets some field of its row",
        "-f1",
        rows.flatMap(
            (row, out) -> {
              row.setField(row.getArity() - 1, 7);
              out.collect(row);
            },
            ROW));
    corpus.addAfter(
        "copies its row",
        "-f1",
        rows.flatMap(
            (row, out) -> {
              Row copy = Row.copy(row);
              copy.setField(copy.getArity() - 1, 7);
              out.collect(copy);
            },
            ROW));
    corpus.addAfter(
        "changes a list by another name",
        "-i",
        corpus
            .source
            .map(Aliased::new, TypeInformation.of(Aliased.class))
            .name("aliases")
            .flatMap(
                (aliased, out) -> {
                  aliased.link();
                  out.collect(new Out().i(aliased.words.size()));
                },
                OUT));
    corpus.addAfter(
        "kind of a subclass",
        "-s -i ~l",
        corpus
            .source
            .map(in -> in.b ? new Shape(in.j) : new Square(in.j), TypeInformation.of(Shape.class))
            .name("shapes")
            .flatMap(
                (shape, out) ->
                    out.collect(new Out().l(shape.twice()).i(shape.area()).s(shape.kind())),
                OUT));
  }

  private static void objects(Corpus corpus) {
    corpus.flatMap(
        "constructor that is not followed",
        "-i s",
        (in, out) -> out.collect(new Out().s(in.s).i(new Gridded(in.j).size)));
    corpus.flatMap(
        "subclass of a mapper",
        "-s",
        (in, out) ->
            out.collect(
                new Out().s(SHOUTING.readValue(in.tidyJson, JsonMaps.Bound.class).getUser())));
    corpus.flatMap(
        "code point", "-s", (in, out) -> out.collect(new Out().s(Character.toString(in.j + 65))));
    corpus.flatMap(
        "list that holds itself",
        "s",
        (in, out) -> {
          List<Object> all = new ArrayList<>();
          all.add(all);
          out.collect(new Out().s(in.s).t("" + all));
        });
  }

  private static void settings(Corpus corpus) {
    BACKING.add("click");
    corpus.filter("set by a subclass in open", "?", new Tuned());
    corpus.filter("set by an interface in open", "?", new Loaded(new Limit(), new Raiser()));
    corpus.filter("set by a lambda in open", "?", new Loaded(new Limit(), own -> own.least = 2));
    corpus.filter(
        "set by a static helper in open", "?", new Loaded(new Limit(), own -> RAISER.load(own)));
    corpus.filter("left alone in open", "j >= 1", new Loaded(new Limit(), own -> {}));
    corpus.filter("view of a set that grows", "?", in -> VIEW.contains(in.s));
    corpus.filter("password", "j > 0?", new Guarded("click"));
  }

  public static final class Aliased {
    public List<String> words;
    private transient List<String> same;

    public Aliased() {}

    Aliased(In in) {
      words = in.words;
    }

    void link() {
      if (same != null) {
        same.add("more");
      }
    }
  }

  public static class Shape {
    public int side;

    public Shape() {}

    Shape(int side) {
      this.side = side;
    }

    String kind() {
      return "shape";
    }

    int area() {
      return side;
    }

    int twice() {
      return 2 * side;
    }
  }

  public static final class Square extends Shape {
    public Square() {}

    Square(int side) {
      super(side);
    }

    @Override
    String kind() {
      return "square";
    }

    @Override
    int area() {
      return side * side;
    }
  }

  private static final class Gridded {
    final int size;
    final int[][] cells = new int[2][2];

    Gridded(int size) {
      this.size = size;
    }
  }

  private static final class Limit implements Serializable {
    int least = 1;
  }

  private abstract static class Opening extends RichFilterFunction<In> {
    final Limit limit = new Limit();

    @Override
    public void open(OpenContext context) {
      tune();
    }

    abstract void tune();

    @Override
    public boolean filter(In in) {
      return in.j >= limit.least;
    }
  }

  private static final class Tuned extends Opening {
    @Override
    void tune() {
      limit.least = 2;
    }
  }

  private interface Loader extends Serializable {
    void load(Limit limit);
  }

  private static final class Raiser implements Loader {
    @Override
    public void load(Limit limit) {
      limit.least = 2;
    }
  }

  private static final class Loaded extends RichFilterFunction<In> {
    private final Limit limit;
    private final Loader loader;

    Loaded(Limit limit, Loader loader) {
      this.limit = limit;
      this.loader = loader;
    }

    @Override
    public void open(OpenContext context) {
      loader.load(limit);
    }

    @Override
    public boolean filter(In in) {
      return in.j >= limit.least;
    }
  }

  private static final class Guarded extends RichFilterFunction<In> {
    private final String adminPassword;

    Guarded(String password) {
      adminPassword = password;
    }

    @Override
    public boolean filter(In in) {
      return in.j > 0 && in.s.equals(adminPassword);
    }
  }
}
