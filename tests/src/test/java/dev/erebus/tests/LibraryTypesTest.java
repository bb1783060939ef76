package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.Struct;
import com.google.protobuf.Type;
import com.google.protobuf.Value;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Script;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.avro.util.Utf8;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tuples of other libraries' classes, and of the JDK's, can be asked about. */
class LibraryTypesTest {
  private static final Instant NOON = Instant.parse("2024-05-06T12:00:00Z");
  private static final Schema USER =
      SchemaBuilder.record("User")
          .fields()
          .requiredString("name")
          .optionalInt("age")
          .name("tags")
          .type()
          .array()
          .items()
          .stringType()
          .noDefault()
          .endRecord();

  @TempDir Path folder;

  public static final class Payment {
    public BigDecimal amount = new BigDecimal("19.990");
    public BigDecimal precise = new BigDecimal("0.12345678901234567890");
    public BigInteger huge = BigInteger.TWO.pow(70);
    public UUID id = new UUID(1, 2);
    public Instant at = NOON;
    public ZonedDateTime zoned = NOON.atZone(ZoneOffset.ofHours(2));
    public LocalDateTime local = LocalDateTime.parse("2024-05-06T12:00");
    public LocalDate day = LocalDate.parse("2024-05-06");
    public java.sql.Timestamp stamp = java.sql.Timestamp.from(NOON);
    public java.sql.Date date = java.sql.Date.valueOf("2024-05-06");
    public Duration took = Duration.ofSeconds(2);
    public Optional<String> note = Optional.of("rent");
    public Optional<Event> cause = Optional.empty();
    public OptionalInt tries = OptionalInt.of(3);
    public Instant never;
    public String[][] grid = {{"a", null}, null};
  }

  @Test
  void theJdksValues() {
    Cli cli = drop(new Payment(), Types.GENERIC(Payment.class));

    assertFound(
        cli,
        "amount = 19.99 AND id = '00000000-0000-0001-0000-000000000002' AND at = '2024-05-06 12:00'"
            + " AND zoned = at AND local = at AND stamp = at AND day = '2024-05-06' AND date = day"
            + " AND took = 2000 AND note = 'rent' AND cause.id IS NULL AND tries = 3 AND never IS"
            + " NULL AND grid[1][1] = 'a' AND grid[2] IS NULL");
    assertFound(cli, "precise = 0.1234567890123456789 AND huge = 1180591620717411303424");
  }

  @Test
  void rowsByPositionAndByName() {
    Row named = Row.withNames();
    named.setField("user", "ann");
    named.setField("place", Row.of(7));
    TypeInformation<Row> type =
        Types.ROW_NAMED(new String[] {"user", "place"}, Types.STRING, Types.ROW(Types.INT));

    assertFound(drop(Row.of("ann", Row.of(7)), type), "user = 'ann' AND place.f0 = 7");
    assertFound(drop(named, type), "user = 'ann' AND place.f0 = 7");
    assertFound(drop(named, Types.GENERIC(Row.class)), "user = 'ann' AND place.f0 = 7");
  }

  /** As Avro's compiler writes one, less its builder. */
  public static final class User extends SpecificRecordBase {
    private static final long serialVersionUID = 1L;
    private CharSequence name = new Utf8("ann");
    private Integer age;
    private ArrayList<CharSequence> tags = new ArrayList<>(List.of(new Utf8("new")));

    @Override
    public Schema getSchema() {
      return USER;
    }

    @Override
    public Object get(int field) {
      return Arrays.asList(name, age, tags).get(field);
    }

    @Override
    public void put(int field, Object value) {
      throw new UnsupportedOperationException();
    }
  }

  @Test
  void avro() {
    GenericRecord generic =
        new GenericRecordBuilder(USER)
            .set("name", new Utf8("ann"))
            .set("tags", List.of(new Utf8("new")))
            .build();
    String predicate = "name = 'ann' AND contains(tags, 'new') AND age IS NULL";

    assertFound(drop(new User(), Types.GENERIC(User.class)), predicate);
    Cli cli =
        drop(
            generic,
            Types.GENERIC(GenericRecord.class),
            user -> user.get("name").toString().equals("bob"));
    assertFound(cli, predicate);
    assertThat(cli.run("text", "show").out()).contains("to be 'bob', but saw 'ann'");
  }

  @Test
  void protobuf() {
    com.google.protobuf.Field field =
        com.google.protobuf.Field.newBuilder()
            .setJsonName("id")
            .setKind(com.google.protobuf.Field.Kind.TYPE_BOOL)
            .build();
    Type message = Type.newBuilder().setName("User").addFields(field).addOneofs("either").build();

    Cli cli = drop(message, Types.GENERIC(Type.class), type -> type.getName().equals("Order"));
    assertFound(
        cli,
        "name = 'User' AND any_match(fields, f -> f.json_name = 'id' AND f.kind = 'TYPE_BOOL' AND"
            + " f.number = 0) AND oneofs[1] = 'either'");
    assertThat(cli.run("text", "show").out()).contains("to be 'Order', but saw 'User'");
    assertFound(
        drop(
            Struct.newBuilder()
                .putFields("n", Value.newBuilder().setNumberValue(2).build())
                .build(),
            Types.GENERIC(Struct.class)),
        "fields['n'].number_value = 2");
  }

  @Test
  void jsonAsTreesTextAndMaps() {
    String json = "{\"user\": {\"id\": 7, \"tags\": [\"new\"]}}";
    Map<String, Object> map = Map.of("user", Map.of("id", 7L, "tags", List.of("new")));

    assertFound(
        drop(Command.parse(json), Types.GENERIC(JsonNode.class)),
        "user.id = 7 AND contains(user.tags, 'new')");
    assertFound(
        drop(map, Types.MAP(Types.STRING, Types.GENERIC(Object.class))),
        "user.id = 7 AND contains(user.tags, 'new')");
    Cli cli = drop(json, Types.STRING);
    assertFound(cli, "value.user.id = 7 AND has_key(value, 'user')");
    cli.ask("value.user.ID = 7 OR value.user.id = 8").shows("/absent_paths", "[\"value.user.ID\"]");
    assertFound(cli, "user.id = 7");
  }

  /** Scala's tuples are case classes. */
  @Test
  @SuppressWarnings("rawtypes")
  void scala() {
    Object list = scala.jdk.javaapi.CollectionConverters.asScala(List.of(1, 2)).toList();
    Object map = new scala.collection.immutable.Map.Map1<>("k", scala.Option.empty());

    assertFound(
        drop(
            new scala.Tuple4<>("ann", scala.Option.apply(3), list, map),
            Types.GENERIC(scala.Tuple4.class)),
        "_1 = 'ann' AND _2 = 3 AND _3[2] = 2 AND has_key(_4, 'k') AND _4.k IS NULL");
  }

  interface Shape {}

  record Circle(double radius, Object[] neighbours) implements Shape {}

  static class Link {
    String name = "first";
    Link next = this;
    String large = "x".repeat(70_000);
    List<String> broken =
        new ArrayList<>() {
          private static final long serialVersionUID = 1L;

          @Override
          public int size() {
            throw new IllegalStateException("not loaded");
          }
        };
  }

  @Test
  void subclassesCyclesAndWhatCannotBeRead() {
    Circle circle = new Circle(2, new Object[1]);
    circle.neighbours[0] = circle;
    Cli cli = drop(circle, Types.GENERIC(Shape.class));
    assertFound(cli, "radius = 2");
    assertUnknown(cli, "neighbours[1].radius = 5", "$unknown");

    cli = drop(new Link() {}, Types.GENERIC(Link.class));
    assertFound(cli, "name = 'first'");
    assertUnknown(cli, "next.name = 'other'", "next=?");
    assertUnknown(cli, "large = 'other' AND contains(broken, 'a')", "large=? broken=?");
  }

  private <T> Cli drop(T tuple, TypeInformation<T> type) {
    return drop(tuple, type, any -> false);
  }

  private <T> Cli drop(T tuple, TypeInformation<T> type, FilterFunction<T> filter) {
    try (Job job = new Job(folder, "pipeline.object-reuse=true")) {
      job.sink(job.source(new Script<>(type).emit(tuple, 1).end()).filter(filter).name("F"));
      job.run();
      return job.cli;
    }
  }

  /** The negation fails to match only if every value that it names is known. */
  private static void assertFound(Cli cli, String predicate) {
    cli.ask("NOT (" + predicate + ")").has("F", "complete", 0);
    cli.ask(predicate).has("F", "complete", 1);
  }

  private static void assertUnknown(Cli cli, String predicate, String shown) {
    cli.ask("NOT (" + predicate + ")").has("F", "complete", 1);
    cli.ask(predicate).has("F", "complete", 1);
    assertThat(cli.run("text", "ask", "TRUE").out()).contains(shown);
  }
}
