package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.Timestamp;
import dev.erebus.GraphBuilder;
import dev.erebus.TranslatedPredicate;
import java.util.List;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import scala.Option;

/** Translation outside a job reads the libraries' types that a job records. */
class TranslatedTypesTest {
  record Position(int lane) {}

  record Box<T>(T content) {}

  record Mixed(Box<Position> box, JsonNode tree, Option<String> name, Timestamp at) {}

  private static TranslatedPredicate on(Class<?> type, String predicate) {
    return new GraphBuilder()
        .source("S")
        .output(type)
        .sink("K", "S")
        .build()
        .translate(predicate)
        .at("K");
  }

  @Test
  void genericsTreesOptionsAndMessagesHaveTheirAttributes() throws Exception {
    Mixed tuple =
        new Mixed(
            new Box<>(new Position(4)),
            new ObjectMapper().readTree("{\"a\": {\"b\": 7}}"),
            Option.apply("ann"),
            Timestamp.newBuilder().setSeconds(9).build());
    for (String condition :
        List.of("box.content.lane = 4", "tree.a.b = 7", "name = 'ann'", "at.seconds = 9")) {
      assertThat(on(Mixed.class, condition).test(tuple)).as(condition).isTrue();
      assertThat(on(Mixed.class, "NOT " + condition).test(tuple)).as(condition).isFalse();
    }
  }

  @Test
  void aRowAGenericRecordAndATreeAreReadByName() throws Exception {
    Row row = Row.withNames();
    row.setField("lane", 4);
    GenericRecord avro =
        new GenericData.Record(SchemaBuilder.record("P").fields().requiredInt("lane").endRecord());
    avro.put("lane", 4);
    for (Object tuple : List.of(row, avro, new ObjectMapper().readTree("{\"lane\": 4}"))) {
      assertThat(on(Position.class, "lane = 4").test(tuple)).as("%s", tuple).isTrue();
      assertThat(on(Position.class, "lane = 5").test(tuple)).as("%s", tuple).isFalse();
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> on(Position.class, "lane = 4").test(Row.of(4)))
        .withMessageContaining("has no field or getter for lane");
  }
}
