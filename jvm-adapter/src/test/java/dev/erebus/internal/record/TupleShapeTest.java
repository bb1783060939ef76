package dev.erebus.internal.record;

import static dev.erebus.internal.record.BatchReader.list;
import static dev.erebus.internal.record.BatchReader.map;
import static dev.erebus.internal.record.BatchReader.roundTrip;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeinfo.TypeHint;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.typeutils.MissingTypeInfo;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.types.Row;
import org.apache.flink.types.StringValue;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

class TupleShapeTest {
  public static class Base {
    public long zone;
    private String label = "inherited";

    public String getLabel() {
      throw new AssertionError("getters are not called");
    }

    public void setLabel(String label) {
      this.label = label;
    }
  }

  public static class Derived extends Base {
    public static int instances;
    public transient int cache;
    public double middle;
    public boolean active;
  }

  static class Shadowing extends Base {
    int extra;
    int zone = 7;
  }

  public static class Box<T> {
    public T one;
    public List<T> many;
    public T[] array;
  }

  public static class Chain<T> {
    public T item;
    public Chain<T> next;
  }

  static class DoubleBox extends Box<Double> {}

  @SuppressWarnings("unchecked") // Tuple2 overrides copy() with an unchecked return type.
  public static class Named extends Tuple2<String, List<Integer>> {
    private static final long serialVersionUID = 1L;
  }

  static class Scores extends HashMap<String, List<Float>> {
    private static final long serialVersionUID = 1L;
  }

  static class Nest extends ArrayList<Nest> {
    private static final long serialVersionUID = 1L;
  }

  static class Failure extends Exception {
    private static final long serialVersionUID = 1L;
    int code;
  }

  record Tree(int id, Tree parent, List<Tree> children) {}

  record Growing<T>(T item, Growing<List<T>> next) {}

  record Wrapper<T>(T item) {}

  record Generics(
      Wrapper<Wrapper<String>> twice,
      Set<? extends Long> bounded,
      List<?> anything,
      Tuple2<Short, char[]> pair,
      Scores scores) {}

  record Empty() {}

  record Odd(
      Object object,
      Runnable action,
      Iterable<String> iterable,
      BigDecimal decimal,
      Instant instant,
      UUID id,
      byte[] bytes,
      Row row,
      StringValue flinkValue,
      Failure failure,
      Empty empty) {}

  record Order(String id, List<Wrapper<Integer>> lines, Map<String, Tree> trees) {}

  @Test
  void pojoFieldsComeInDeclarationOrderAndAreReadDirectly() {
    assertThat(TypeInformation.of(Derived.class)).isInstanceOf(PojoTypeInfo.class);
    for (TupleShape shape : List.of(Shapes.of(Derived.class), Shapes.generic(Derived.class))) {
      assertThat(shape.schema())
          .containsExactlyEntriesOf(
              map("zone", "long", "label", "string", "middle", "double", "active", "boolean"));
      assertThat(shape.type()).isEqualTo(shape.schema());
      assertThat(roundTrip(shape, new Derived()).get(0)).containsEntry("label", "inherited");
    }
  }

  @Test
  void aShadowedNameAppearsOnceAndIsTheSubclassesField() {
    TupleShape shape = Shapes.generic(Shadowing.class);
    assertThat(shape.schema())
        .containsExactlyEntriesOf(map("zone", "int", "label", "string", "extra", "int"));
    assertThat(roundTrip(shape, new Shadowing()).get(0)).containsEntry("zone", 7);
  }

  @Test
  void capturedVariablesAreNotAttributes() {
    String captured = toString();
    class Local implements Supplier<String> {
      int own;

      @Override
      public String get() {
        return captured + own;
      }
    }
    assertThat(Shapes.generic(Local.class).schema()).isEqualTo(map("own", "int"));
  }

  @Test
  void genericsComeFromTypeInformation() {
    TypeInformation<?> type =
        Types.TUPLE(
            Types.LIST(Types.TUPLE(Types.INT, Types.STRING)),
            Types.MAP(Types.STRING, Types.PRIMITIVE_ARRAY(Types.DOUBLE)),
            Types.OBJECT_ARRAY(Types.TUPLE(Types.LONG)),
            Types.OBJECT_ARRAY(Types.STRING),
            Types.TUPLE(Types.TUPLE(Types.BYTE)));
    assertThat(TupleShape.of(type).schema())
        .containsExactlyEntriesOf(
            map(
                "f0", list(map("f0", "int", "f1", "string")),
                "f1", list("string", list("double")),
                "f2", list(map("f0", "long")),
                "f3", list("string"),
                "f4", map("f0", map("f0", "int"))));
  }

  @Test
  void genericsComeFromDeclarations() {
    Map<String, Object> expected =
        map(
            "twice", map("item", map("item", "string")),
            "bounded", list("long"),
            "anything", list("json"),
            "pair", map("f0", "int", "f1", list("string")),
            "scores", list("string", list("float")));
    assertThat(Shapes.generic(Generics.class).schema()).isEqualTo(expected);
    assertThat(Shapes.generic(DoubleBox.class).schema())
        .isEqualTo(map("one", "double", "many", list("double"), "array", list("double")));
    assertThat(Shapes.of(Named.class).schema()).isEqualTo(map("f0", "string", "f1", list("int")));
  }

  @Test
  void aTypeVariableIsBoundByTheFieldThatFlinkKnows() {
    TypeInformation<?> type =
        Types.POJO(
            Box.class,
            Map.of(
                "one", Types.LONG,
                "many", Types.GENERIC(List.class),
                "array", Types.GENERIC(Object[].class)));
    assertThat(TupleShape.of(type).schema())
        .isEqualTo(map("one", "long", "many", list("long"), "array", list("long")));
    assertThat(Shapes.generic(Box.class).schema())
        .isEqualTo(map("one", "json", "many", list("json"), "array", list("json")));
  }

  @Test
  void recursionStopsWithUnknown() {
    assertThat(Shapes.generic(Tree.class).schema())
        .isEqualTo(map("id", "int", "parent", "unknown", "children", list("unknown")));
    assertThat(TupleShape.of(new TypeHint<Chain<String>>() {}.getTypeInfo()).schema())
        .isEqualTo(map("item", "string", "next", "unknown"));
    assertThat(Shapes.generic(Nest.class).schema()).isEqualTo(map("value", list("unknown")));
    assertThat(Shapes.countAttributes(Shapes.generic(Growing.class).schema()))
        .isEqualTo(2 * Limits.DEPTH);
  }

  @Test
  void anOpenTypeIsJsonAndWhatCannotBeReadIsUnknown() {
    assertThat(Shapes.generic(Odd.class).schema())
        .isEqualTo(
            map(
                "object",
                "json",
                "action",
                "json",
                "iterable",
                "json",
                "decimal",
                "decimal",
                "instant",
                "instant",
                "id",
                "uuid",
                "bytes",
                "unknown",
                "row",
                "json",
                "flinkValue",
                "string",
                "failure",
                "unknown",
                "empty",
                "unknown"));
  }

  @Test
  void aTupleOfNoKnownTypeIsOneJsonValue() {
    for (TypeInformation<?> type :
        new TypeInformation<?>[] {
          null, new MissingTypeInfo("lambda"), Types.GENERIC(Object.class)
        }) {
      assertThat(roundTrip(TupleShape.of(type), List.of(1, "a")))
          .containsExactly(map("value", "\1[i\2s\1a]"));
    }
  }

  @Test
  void anUnreadableTupleIsOneUnknownValue() {
    for (TypeInformation<?> type :
        new TypeInformation<?>[] {Types.VOID, Types.GENERIC(Empty.class)}) {
      TupleShape shape = TupleShape.of(type);
      assertThat(shape.schema()).isEqualTo(map("value", "unknown"));
      assertThat(shape.type()).isEqualTo("unknown");
      assertThat(roundTrip(shape, new Object(), null)).containsExactly(map(), map());
    }
  }

  @Test
  void aBareValueIsTheOneAttribute() {
    assertThat(Shapes.of(String.class).type()).isEqualTo("string");
    assertThat(Shapes.of(byte[].class).schema()).isEqualTo(map("value", "unknown"));
    assertThat(Shapes.of(DayOfWeek.class).schema())
        .isEqualTo(map("value", "enum(MONDAY,TUESDAY,WEDNESDAY,THURSDAY,FRIDAY,SATURDAY,SUNDAY)"));
    assertThat(TupleShape.of(Types.TUPLE(Types.STRING)).type()).isEqualTo(map("f0", "string"));
  }

  @Test
  void survivesSerialization() throws Exception {
    TupleShape shape = Shapes.generic(Order.class);
    TupleShape copy = InstantiationUtil.clone(shape, getClass().getClassLoader());
    Order order =
        new Order("a", List.of(new Wrapper<>(1)), Map.of("k", new Tree(2, null, List.of())));
    assertThat(copy.schema()).containsExactlyEntriesOf(shape.schema());
    assertThat(roundTrip(copy, order))
        .containsExactly(
            map(
                "id", "a",
                "lines", list(map("item", 1)),
                "trees", map("k", map("id", 2, "children", list()))));
  }
}
