package dev.erebus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** How objects are read when they are tested. */
class TranslatedPredicateTest {
  enum Colour {
    RED,
    BLUE
  }

  record Position(int lane, float ratio) {}

  record Car(Position pos, Colour colour, Set<Long> ids, int[] gears, Map<String, Double> tags) {}

  record Located(Position pos) {}

  private static final Car CAR =
      new Car(new Position(4, 0.1f), Colour.RED, Set.of(2L), new int[] {1, 2}, Map.of("é😀", 1.5));

  private static TranslatedPredicate on(Class<?> type, String predicate) {
    GraphBuilder graph = new GraphBuilder().source("S").output(type).sink("K", "S");
    return graph.build().translate(predicate).at("K");
  }

  @Test
  void readsNestedObjectsEnumsAndCollections() {
    for (String condition :
        List.of(
            "pos.lane = 4",
            "pos.ratio = 0.1",
            "colour = 'RED'",
            "all_match(ids, v -> v = 2)",
            "gears[2] = 2",
            "tags['é😀'] = 1.5")) {
      assertThat(on(Car.class, condition).test(CAR)).as(condition).isTrue();
      assertThat(on(Car.class, "NOT (" + condition + ")").test(CAR)).as(condition).isFalse();
    }
  }

  @Test
  void nullAndAnAbsentKeyAreNull() {
    for (Object empty : List.of(new Car(null, null, null, null, null), Map.of())) {
      assertThat(on(Car.class, "pos.lane IS NULL AND ids IS NULL").test(empty)).isTrue();
      assertThat(on(Car.class, "pos.lane = 4").test(empty)).isFalse();
    }
  }

  @Test
  void readsMapsInheritedFieldsAndGetters() {
    class Base {
      private final short lane = 4;
    }
    class Bean extends Base {
      public double getRatio() {
        return 0.5;
      }
    }
    for (Object pos : List.of(new Bean(), Map.of("lane", 4L, "ratio", 0.5))) {
      Map<String, Object> tuple = Map.of("pos", pos);
      assertThat(on(Located.class, "pos.lane = 4 AND pos.ratio = 0.5").test(tuple)).isTrue();
      assertThat(on(Located.class, "pos.lane = 3 OR pos.ratio = 1").test(tuple)).isFalse();
    }
  }

  @Test
  void whatCannotBeReadNeverExcludes() {
    class Broken {
      public Position getPos() {
        throw new IllegalStateException();
      }
    }
    assertThat(on(Located.class, "pos.lane = 4").test(new Broken())).isTrue();
    assertThat(on(Located.class, "NOT pos.lane = 4").test(new Broken())).isTrue();

    record Signed(int id, byte[] signature) {}
    TranslatedPredicate signed = on(Signed.class, "id = 1 AND signature IS NULL");
    assertThat(signed.test(new Signed(1, new byte[1]))).isTrue();
    assertThat(signed.test(new Signed(2, new byte[1]))).isFalse();
  }

  @Test
  void theJdksValuesAreReadAsAJobRecordsThem() {
    record Sale(BigDecimal price, Optional<Instant> at, LocalTime opens, UUID id) {}
    TranslatedPredicate sale =
        on(
            Sale.class,
            "price * 3 = 0.3 AND at > '1970-01-01' AND opens < '0:00:01' AND id LIKE '%-%2'");
    BigDecimal dime = new BigDecimal("0.10");
    Optional<Instant> at = Optional.of(Instant.ofEpochSecond(0, 1));
    LocalTime opens = LocalTime.ofNanoOfDay(12_000_000);
    UUID id = new UUID(1, 2);

    assertThat(sale.test(new Sale(dime, at, opens, id))).isTrue();
    assertThat(sale.test(new Sale(new BigDecimal("0.100000000000000000001"), at, opens, id)))
        .isFalse();
    assertThat(sale.test(new Sale(dime, Optional.of(Instant.EPOCH), opens, id))).isFalse();
    assertThat(sale.test(new Sale(dime, Optional.empty(), opens, id))).isFalse();
    assertThat(sale.test(new Sale(dime, at, LocalTime.NOON, id))).isFalse();
    assertThat(sale.test(new Sale(dime, at, opens, new UUID(1, 3)))).isFalse();
  }

  @Test
  void aBareValueIsItsOwnAttribute() {
    record Box(String value) {}
    TranslatedPredicate json = on(String.class, "value.id = 7");
    assertThat(json.test("{\"id\": 7}" + " ".repeat(1000))).isTrue();
    assertThat(json.test("{\"id\": 8}")).isFalse();
    assertThat(json.test(new Box("{\"id\": 8}"))).isFalse();
    assertThat(on(double.class, "value < 1 OR value >= 1").test(Double.NaN)).isFalse();
  }

  @Test
  void aMapMayBeFlatOrInAnotherCaseOrTheBareValue() {
    record Wrapped(Position value) {}
    record Tags(Map<String, Integer> value) {}
    for (int lane : List.of(3, 4)) {
      for (Object tuple :
          List.of(Map.of("pos.lane", lane), Map.of("Pos", Map.of("LANE", (double) lane)))) {
        assertThat(on(Located.class, "pos.lane = 4").test(tuple)).isEqualTo(lane == 4);
      }
      assertThat(on(Wrapped.class, "value.lane = 4").test(Map.of("lane", lane)))
          .isEqualTo(lane == 4);
    }
    assertThat(on(Tags.class, "value IS NULL").test(Collections.singletonMap("value", null)))
        .isTrue();
  }

  @Test
  void aMisspeltFieldOfAGraphIsRefused() {
    String graph =
        new GraphBuilder()
            .source("S")
            .output(int.class)
            .aggregate("A", "S")
            .window(Duration.ofSeconds(1))
            .output(int.class)
            .toJson();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Translator.of(graph.replace("slide", "slyde")))
        .withMessageContaining("slyde is not a field; did you mean slide?");
  }

  @Test
  void aUnionCannotBeDescribed() {
    GraphBuilder graph = new GraphBuilder().source("S").source("T").union("U", "S", "T");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> graph.output(int.class))
        .withMessageContaining("a union has nothing of its own");
  }

  @Test
  void aMissingOrMistypedAttributeIsRefused() {
    record Laneless(float ratio) {}
    TranslatedPredicate predicate = on(Located.class, "pos.lane = 4");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> predicate.test(Map.of("pos", new Laneless(1))))
        .withMessageEndingWith("Laneless has no field or getter for pos.lane");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> predicate.test(Map.of("pos", Map.of("lane", "4"))))
        .withMessage(
            "pos.lane has the type int in the graph, which this java.lang.String does not fit");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> predicate.test(Map.of("pos", Map.of("lane", 1L << 32 | 4))));
  }
}
