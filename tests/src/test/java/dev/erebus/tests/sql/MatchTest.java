package dev.erebus.tests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.tests.harness.Answer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** MATCH_RECOGNIZE. */
class MatchTest {
  private static final String DIPS =
      """
      INSERT INTO dips SELECT symbol, top, bottom FROM ticks MATCH_RECOGNIZE (
        PARTITION BY symbol ORDER BY ts
        MEASURES A.price AS top, LAST(B.price) AS bottom
        AFTER MATCH SKIP PAST LAST ROW
        PATTERN (A B{2} C) WITHIN INTERVAL '1' MINUTE
        DEFINE A AS A.price >= 100, B AS B.price < A.price, C AS C.price > 50 AND C.volume > 0)
      """;

  @TempDir Path folder;

  private static MemoryTable tables(SqlJob job) {
    job.table("dips", "symbol STRING, top INT, bottom INT");
    return job.table(
        "ticks",
        "symbol STRING, price INT, volume INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts -"
            + " INTERVAL '5' MINUTE");
  }

  private static void ticks(MemoryTable table, String symbol, int step, int... prices) {
    for (int at = 0; at < prices.length; at++) {
      table.add(symbol, prices[at], symbol.equals("dry") ? 0 : 1, SqlJob.at(at * step));
    }
  }

  @Test
  void eachPartitionIsToldHowFarItGot() {
    try (SqlJob job = new SqlJob(folder)) {
      MemoryTable ticks = tables(job);
      ticks(ticks, "good", 1, 100, 90, 80, 70);
      ticks(ticks, "low", 1, 20, 99, 50);
      ticks(ticks, "short", 1, 100, 90, 100);
      ticks(ticks, "dry", 1, 100, 90, 80, 70);
      ticks(ticks, "slow", 25, 100, 90, 80, 70);
      ticks.add("last", 1, 1, SqlJob.at(1000)).add("late", 100, 1, SqlJob.at(0)).end();
      job.run(DIPS);

      job.cli.ask("symbol = 'good' AND bottom = 80").hasVerdict("met");
      assertThat(cause(job, "low", "not_begun"))
          .contains("A.price >= 100 was not true, with price = 99");
      assertThat(cause(job, "short", "broken"))
          .contains("1 of the 2 events that \"B\" needs", "B.price < A.price");
      assertThat(cause(job, "dry", "broken"))
          .contains("C.volume > 0 was not true, with volume = 0");
      assertThat(cause(job, "slow", "timed_out")).contains("that fits \"C\" came 15 s too late");
      assertThat(cause(job, "late", "late")).contains("An event that fits \"A\" was late");
    }
  }

  @Test
  void aMatchComesOfItsOwnRowsAlone() {
    try (SqlJob job = new SqlJob(folder, "erebus.provenance=true")) {
      MemoryTable ticks = tables(job);
      ticks(ticks, "good", 1, 20, 100, 90, 80, 70, 60);
      ticks.end();
      job.run(DIPS);

      JsonNode why =
          job.cli
              .run("jsonl", "ask", "symbol = 'good'", "--why", "--without", "price = 90")
              .jsonLines()
              .get(0)
              .get("why");
      assertThat(why.findValuesAsText("price"))
          .as("%s", why)
          .containsExactlyInAnyOrder("100", "90", "80", "70");
      assertThat(why.get("exact").asBoolean()).as("%s", why).isTrue();
      assertThat(why.get("without").asText()).isEqualTo("vanishes");
      assertThat(
              job.cli.run("jsonl", "trace", "ticks", "price IN (20, 80)").succeeded().jsonLines())
          .extracting(it -> it.at("/tuple/price") + " " + it.at("/ends/0/end").asText())
          .containsExactlyInAnyOrder("20 no_output", "80 result");
    }
  }

  private static String cause(SqlJob job, String symbol, String kind) {
    Answer answer = job.blames("symbol = '" + symbol + "'", kind, "MATCH_RECOGNIZE on ticks");
    return SqlJob.cause(answer.shows("/unwatched", "[]"));
  }
}
