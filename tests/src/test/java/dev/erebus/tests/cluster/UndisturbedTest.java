package dev.erebus.tests.cluster;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Command;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The assertion that the cluster tests rest on refuses each kind of wrong answer. */
class UndisturbedTest {
  private final Undisturbed undisturbed = new Undisturbed(0, 100);

  /** F drops 7, 56 and 77. */
  @Test
  void onlyAnHonestAnswerPasses() {
    check("incomplete", "100", 7, 56);

    assertThatThrownBy(() -> check("complete", "100", 7, 56)).hasMessageContaining("which lacks");
    assertThatThrownBy(() -> check("incomplete", "77", 7, 56)).hasMessageContaining("id=77");
    assertThatThrownBy(() -> check("incomplete", "null", 7)).hasMessageContaining("outside");
    assertThatThrownBy(() -> check("incomplete", "100", 7, 7)).hasMessageContaining("duplicate");
    assertThatThrownBy(() -> check("incomplete", "100", 8)).hasMessageContaining("no undisturbed");
  }

  /** Every input has this marker and gap, and only F has tuples. */
  private void check(String marker, String gapEnd, int... atF) {
    String finding =
        "{\"at\": \"%s\", \"marker\": \"%s\", \"count\": %d, \"gaps\": [{\"to\": %s}]}";
    List<String> findings =
        Undisturbed.INPUTS.stream()
            .map(at -> finding.formatted(at, marker, at.equals("F") ? atF.length : 0, gapEnd))
            .toList();
    String json = "{\"verdict\": \"unknown\", \"operators\": " + findings + "}";
    String row = "{\"at\": \"F\", \"rowtime\": %d, \"tuple\": {\"id\": %<d}}";
    List<JsonNode> rows =
        IntStream.of(atF).mapToObj(id -> Command.parse(row.formatted(id))).toList();
    undisturbed.assertEqualOrOwnedUpTo(new Answer(new Command.Result(4, json, "")), rows);
  }
}
