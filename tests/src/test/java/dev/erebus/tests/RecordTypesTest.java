package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Script;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The fields of each kind of tuple arrive at the command as they were in the job. */
class RecordTypesTest {
  private static final String AWKWARD = "nul\0 smile\uD83D\uDE00 \u001b[31mred\u009b\n";

  @TempDir Path folder;

  public enum Colour {
    RED,
    GREEN
  }

  public record Position(int lane, double speed) {}

  public record Car(long id, Colour colour, Position position, List<Integer> stops) {}

  public static final class Parcel {
    public String label = AWKWARD;
    public Integer weight = 3;
    public Long insured;
    public boolean isFragile = true;
    public Colour colour = Colour.GREEN;
    public Event event = new Event(1, "a", 2);
    public int[] sizes = {4, 5};
    public Map<String, String> tags = new HashMap<>(Map.of("to", "Oslo"));
  }

  /** No POJO, so Flink knows nothing of its fields. */
  static final class Plain {
    private final float ratio;
    private final Set<String> names;

    Plain(float ratio, Set<String> names) {
      this.ratio = ratio;
      this.names = new HashSet<>(names);
    }
  }

  @Test
  void aPojo() {
    Cli cli = drop(new Parcel(), TypeInformation.of(Parcel.class));

    ObjectNode tuple =
        (ObjectNode)
            Command.parse(
                """
                {"weight": 3, "insured": null, "isFragile": true, "colour": "GREEN",
                 "event": {"id": 1, "key": "a", "amount": 2}, "sizes": [4, 5], "tags": {"to": "Oslo"}}
                """);
    assertFound(
        cli,
        "insured IS NULL AND event.amount = 2 AND tags['to'] = 'Oslo' AND label LIKE 'nul%red%'",
        tuple.put("label", AWKWARD));
    assertThat(cli.run("text", "show").out())
        .contains("\uD83D\uDE00", "[31mred")
        .doesNotContain("\0", "\u001b", "\u009b");
  }

  @Test
  void aPlainClass() {
    assertFound(
        drop(new Plain(0.5f, Set.of("Ada")), TypeInformation.of(Plain.class)),
        "ratio = 0.5 AND any_match(names, n -> n = 'Ada')",
        Command.parse("{\"ratio\": 0.5, \"names\": [\"Ada\"]}"));
  }

  @Test
  void aJavaRecord() {
    Car car = new Car(1L << 60, Colour.RED, new Position(2, 80.5), new ArrayList<>(List.of(7, 8)));
    assertFound(
        drop(car, TypeInformation.of(Car.class)),
        "colour = 'RED' AND position.lane = 2 AND cardinality(stops) = 2",
        Command.parse(
            """
            {"id": 1152921504606846976, "colour": "RED", "position": {"lane": 2, "speed": 80.5},
             "stops": [7, 8]}
            """));
  }

  @Test
  void aTuple() {
    assertFound(
        drop(
            Tuple3.of("x", 7L, Tuple2.of(true, 1.5)),
            Types.TUPLE(Types.STRING, Types.LONG, Types.TUPLE(Types.BOOLEAN, Types.DOUBLE))),
        "f0 = 'x' AND f2.f1 > 1",
        Command.parse("{\"f0\": \"x\", \"f1\": 7, \"f2\": {\"f0\": true, \"f1\": 1.5}}"));
  }

  private <T> Cli drop(T tuple, TypeInformation<T> type) {
    try (Job job = new Job(folder, "pipeline.object-reuse=true")) {
      Script<T> script = new Script<>(type).emit(tuple, 1).end();
      job.sink(job.source(script).filter(any -> false).name("F"));
      job.run();
      return job.cli;
    }
  }

  /** The negation fails to match only if every value that it names is known. */
  private static void assertFound(Cli cli, String predicate, JsonNode tuple) {
    cli.ask("NOT (" + predicate + ")").has("F", "complete", 0);
    Answer answer = cli.ask(predicate).hasVerdict("missing").has("F", "complete", 1);
    assertThat(cli.rows(answer.id())).map(row -> row.get("tuple")).containsExactly(tuple);
  }
}
