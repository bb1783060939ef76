package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.erebus.tests.harness.Folders;
import dev.erebus.tests.harness.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeHint;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However a job holds the JSON that it has parsed, the same values are recorded. */
class ParsedJsonTest {
  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final String DOCUMENT =
      """
      {"id":-9007199254740993,"small":63,"price":4.110000000000001,"tiny":5e-324,"ok":true,"no":false,
       "nothing":null,"":"","name":"Åsa \\"😀\\"\\n\\u0001","long":"%s","big":123456789012345678901234567890,
       "items":[{"sku":"a","n":[1,2.5,[]]},{}],"login":{"password":"hunter2"}}\
      """
          .formatted("é".repeat(5000));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"node", "object", "map", "typed map"})
  void everyValueIsThereAsItWas(String form) throws IOException {
    try (Job job = run(form, "")) {
      for (String condition :
          List.of(
              "value['id'] = -9007199254740993 AND value['id'] <> -9007199254740992",
              "value['small'] = 63 AND value['price'] > 4.11 AND value['price'] <" + " 4.12",
              "value['tiny'] > 0 AND value['ok'] = TRUE AND value['no'] = FALSE AND value[''] = ''",
              "value['nothing'] IS NULL AND value['big'] > 123456789012345678901234567889",
              "value['items'][1].sku = 'a' AND value['items'][1].n[2] = 2.5")) {
        job.cli.ask(condition).hasVerdict("met");
      }
      String id = job.cli.ask("value['small'] <> 63").hasVerdict("missing").id();
      assertThat(job.cli.rows(id)).isEmpty();
      JsonNode shown = job.cli.rows(job.cli.ask("TRUE").id()).get(0).required("tuple");
      JsonNode given = MAPPER.readTree(DOCUMENT);
      assertThat(shown.toString())
          .contains(
              given.get("name").toString(),
              given.get("long").toString(),
              given.get("items").toString());
      assertThat(Folders.text(job.cli.channel)).contains("hunter2");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"node", "object", "map", "typed map"})
  void aRedactedKeyIsLeftOutAtAnyDepth(String form) throws IOException {
    try (Job job = run(form, "password")) {
      job.cli.ask("value['small'] = 63").hasVerdict("met");
      job.cli.ask("value['login'].password = 'other'").hasVerdict("unknown");
      assertThat(Folders.text(job.cli.channel)).doesNotContain("hunter2");
    }
  }

  @SuppressWarnings("unchecked")
  private Job run(String form, String redacted) {
    Job job = new Job(folder, "erebus.redact=" + redacted, "pipeline.object-reuse=true");
    DataStream<Long> one = job.env.fromSequence(1, 1);
    job.sink(
        switch (form) {
          case "node" -> one.map(n -> MAPPER.readTree(DOCUMENT));
          case "object" ->
              one.map(n -> MAPPER.readValue(DOCUMENT, Object.class), Types.GENERIC(Object.class));
          case "map" ->
              one.map(n -> (Map<String, Object>) MAPPER.readValue(DOCUMENT, Map.class))
                  .returns(new TypeHint<Map<String, Object>>() {});
          default ->
              one.map(
                  n -> (Map<String, Object>) MAPPER.readValue(DOCUMENT, Map.class),
                  Types.MAP(Types.STRING, Types.GENERIC(Object.class)));
        });
    job.run();
    return job;
  }
}
