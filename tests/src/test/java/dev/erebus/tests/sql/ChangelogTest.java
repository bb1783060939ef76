package dev.erebus.tests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts are net of retractions, and upserts are folded by their key. */
class ChangelogTest {
  private static final String[] MINI_BATCH = {
    "table.exec.mini-batch.enabled=true",
    "table.exec.mini-batch.allow-latency=50ms",
    "table.exec.mini-batch.size=2"
  };

  @TempDir Path folder;

  private static MemoryTable payments(SqlJob job) {
    return job.table("payments", "account STRING, amount INT")
        .add("ann", 60)
        .add("bob", 150)
        .add("ann", 70)
        .add("cho", 30)
        .add("ann", -50)
        .add("cho", 40);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void havingDropsTheLastValueOfAGroupAndNotEachChange(boolean hasMiniBatches) {
    try (SqlJob job = new SqlJob(folder, hasMiniBatches ? MINI_BATCH : new String[0])) {
      payments(job).end();
      MemoryTable big = job.table("big", "account STRING, total INT");
      job.run(
          "INSERT INTO big SELECT account, SUM(amount) FROM payments GROUP BY account HAVING"
              + " SUM(amount) >= 100");

      assertThat(big.rows()).containsExactly("bob, 150");
      Answer answer =
          job.blames("account = 'ann'", "filtered", "HAVING on payments").has("big", "complete", 0);
      assertThat(SqlJob.cause(answer))
          .isEqualTo("HAVING on payments dropped 1 row by SUM(amount) >= 100: SUM(amount) was 80.");
      job.cli.ask("TRUE").has("HAVING on payments", "complete", 2).has("big", "complete", 1);
      assertThat(job.cli.run("text", "ask", "account = 'ann' AND total >= 100").out())
          .containsPattern("taken back.*\\n +HAVING on payments dropped .*\\n.*=80")
          .doesNotContainPattern("Ruled out .*HAVING on payments");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aResultThatWasTakenBackNamesTheChangeThatDidIt(boolean takesUpserts) {
    try (SqlJob job = new SqlJob(folder)) {
      MemoryTable payments = payments(job);
      String columns = "account STRING, total INT";
      MemoryTable totals =
          job.create(
              takesUpserts
                  ? new MemoryTable("totals", columns + ", PRIMARY KEY (account) NOT ENFORCED")
                      .upserting()
                  : new MemoryTable("totals", columns));
      job.start("INSERT INTO totals SELECT account, SUM(amount) FROM payments GROUP BY account");
      Await.until("all have come", () -> totals.rows().contains("cho, 70"));

      for (int round = 0; round < 2; round++) {
        job.blames("total > 100 AND account = 'ann'", "retracted", "totals")
            .shows(
                "/retracted/row/tuple/total",
                130,
                "/retracted/by/at",
                "GROUP BY account",
                "/retracted/by/tuple/amount",
                -50);
        job.cli.ask("total < 100").hasVerdict("met").showsAt("totals", "/count", 2, "/certain", 2);
        payments.end();
        job.job.awaitEnd();
      }
    }
  }

  @Test
  void aRowThatItsTableDeletedIsSaidToHaveBeen() {
    try (SqlJob job = new SqlJob(folder)) {
      job.create(
              new MemoryTable("orders", "id INT, amount INT, PRIMARY KEY (id) NOT ENFORCED")
                  .retracting())
          .add(3, 1)
          .change(RowKind.DELETE, 3, 1)
          .end();
      job.table("big", "id INT");
      job.run("INSERT INTO big SELECT id FROM orders WHERE amount > 10");

      job.blames("id = 3", "retracted", "WHERE on orders");
      assertThat(job.cli.run("text", "find", "3").out())
          .contains("WHERE on orders", "a retraction");
    }
  }

  @Test
  void aRowThatAMiniBatchHoldsIsWaitedFor() {
    try (SqlJob job =
        new SqlJob(
            folder,
            MINI_BATCH[0],
            "table.exec.mini-batch.allow-latency=1000d",
            "table.exec.mini-batch.size=99")) {
      payments(job);
      job.table("totals", "account STRING, total INT");
      job.start("INSERT INTO totals SELECT account, SUM(amount) FROM payments GROUP BY account");

      Await.value(
              () -> job.cli.ask("account = 'ann'"),
              it -> it.json.at("/waiting/open/kind").asText().equals("mini_batch"))
          .hasVerdict("waiting");
    }
  }

  @Test
  void ofTooManyChangesNoEarlyOneIsTakenForTheLast() {
    try (SqlJob job = new SqlJob(folder)) {
      job.tables.executeSql(
          "CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '110000',"
              + " 'rows-per-second' = '1000000')");
      job.table("counts", "n BIGINT");
      job.run("INSERT INTO counts SELECT COUNT(*) FROM numbers HAVING COUNT(*) > 500000");

      job.blames("TRUE", "filtered", "HAVING on numbers")
          .showsAt("HAVING on numbers", "/count", 1, "/samples", "[]");
    }
  }

  @Test
  void aRowThatWasReplacedAfterTheRangeIsNotMet() {
    try (SqlJob job = new SqlJob(folder)) {
      job.table("clicks", "name STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts")
          .add("ann", SqlJob.at(5))
          .add("ann", SqlJob.at(300))
          .end();
      job.create(
          new MemoryTable("latest", "name STRING, ts TIMESTAMP(3), PRIMARY KEY (name) NOT ENFORCED")
              .upserting());
      job.run(
          "INSERT INTO latest SELECT name, ts FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY name"
              + " ORDER BY ts DESC) AS n FROM clicks) WHERE n = 1");

      job.cli.ask("name = 'ann'", "--to", "2024-01-01 10:01").hasVerdict("missing");
      job.cli.ask("name = 'ann'", "--from", "2024-01-01 10:01").hasVerdict("met");
    }
  }

  @Test
  void aRowThatAnOffsetSkipsHasLostToNone() {
    try (SqlJob job = new SqlJob(folder)) {
      payments(job).end();
      job.table("runner_up", "account STRING, amount INT");
      job.run("INSERT INTO runner_up SELECT * FROM payments ORDER BY amount DESC LIMIT 1 OFFSET 1");

      assertThat(SqlJob.cause(job.blames("amount = 150", "superseded", "LIMIT on payments")))
          .endsWith("before the first position that it keeps.");
    }
  }

  @Test
  void aTableOfUpsertsIsTestedByItsLatestRows() {
    try (SqlJob job = new SqlJob(folder)) {
      job.create(
              new MemoryTable("users", "id INT, plan STRING, PRIMARY KEY (id) NOT ENFORCED")
                  .upserting())
          .add(1, "paid")
          .add(2, "free")
          .add(3, "paid")
          .change(RowKind.UPDATE_AFTER, 1, "free")
          .change(RowKind.UPDATE_AFTER, 2, "paid")
          .change(RowKind.DELETE, 3, null)
          .end();
      MemoryTable paying = job.table("paying", "id INT");
      job.run("INSERT INTO paying SELECT id FROM users WHERE plan <> 'free'");

      assertThat(paying.rows()).containsExactly("2");
      job.blames("id = 1", "filtered", "WHERE on users");
      job.cli.ask("id = 2").hasVerdict("met").showsAt("WHERE on users", "/count", 0);
      job.blames("id = 3", "retracted", "paying").shows("/retracted/by/retraction", true);
    }
  }

  @Test
  void aRowThatAnotherOverwroteByItsPrimaryKeyIsMissing() {
    try (SqlJob job = new SqlJob(folder, "table.exec.sink.require-on-conflict=false")) {
      job.create(
              new MemoryTable("orders", "id INT, customer STRING, PRIMARY KEY (id) NOT ENFORCED")
                  .retracting())
          .add(1, "ann")
          .add(2, "ann")
          .add(3, "bob")
          .end();
      job.create(
          new MemoryTable("latest", "id INT, customer STRING, PRIMARY KEY (customer) NOT ENFORCED")
              .upserting());
      job.run("INSERT INTO latest SELECT * FROM orders");

      job.blames("id = 1", "retracted", "latest").shows("/retracted/replaced_by/tuple/id", 2);
      job.cli.ask("TRUE").has("latest", "complete", 2);
    }
  }

  @Test
  void anInsertReplacesAnotherOfItsPrimaryKey() {
    try (SqlJob job = new SqlJob(folder, "table.exec.sink.require-on-conflict=false")) {
      payments(job).end();
      List<String> connectors = List.of("print", "blackhole");
      for (String name : connectors) {
        job.tables.executeSql(
            "CREATE TABLE `%1$s` (account STRING PRIMARY KEY NOT ENFORCED, amount INT) WITH ('connector' = '%1$s')"
                .formatted(name));
      }
      job.run(
          SqlJob.asOne(
              connectors.stream()
                  .map("INSERT INTO `%s` SELECT * FROM payments"::formatted)
                  .toList()));

      for (String name : connectors) {
        job.cli.ask("TRUE", "--of", name).has(name, "complete", 3);
        job.cli
            .ask("amount = 30", "--of", name)
            .hasVerdict("missing")
            .shows("/retracted/replaced_by/tuple/amount", 40);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTopNNamesTheWinner(boolean hasMiniBatches) {
    try (SqlJob job = new SqlJob(folder, hasMiniBatches ? MINI_BATCH : new String[0])) {
      payments(job).end();
      job.table("best", "account STRING, amount INT");
      job.run(
          "INSERT INTO best SELECT account, amount FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY"
              + " account ORDER BY amount DESC) AS n FROM payments) WHERE n <= 1");

      job.blames("amount = 60", "superseded", "Top-1 on payments")
          .showsAt("Top-1 on payments", "/samples/0/winner/amount", 70);
      Answer all =
          job.cli.ask("TRUE").has("Top-1 on payments", "complete", 3).has("best", "complete", 3);
      assertThat(all.unwatched()).isEmpty();
      assertThat(job.cli.run("csv", "ask", "TRUE", "--limit", "all").out().lines())
          .filteredOn(line -> line.startsWith("Top-1 on payments,superseded,"))
          .hasSize(3);
      assertThat(job.cli.run("html", "ask", "TRUE").out())
          .contains("\"lanes\"")
          .doesNotContain("not counted by time");
    }
  }

  @ParameterizedTest
  @CsvSource({"ts ASC, 2, 1", "ts DESC, 3, 1", "arrived ASC, 1, 2", "arrived DESC, 3, 2"})
  void aDeduplicationNamesTheRowThatItKept(String order, int winner, int loser) {
    try (SqlJob job = new SqlJob(folder)) {
      job.table(
              "clicks",
              "id INT, name STRING, ts TIMESTAMP(3), arrived AS PROCTIME(), WATERMARK FOR ts AS ts"
                  + " - INTERVAL '1' MINUTE")
          .add(1, "ann", SqlJob.at(5))
          .add(2, "ann", SqlJob.at(2))
          .add(3, "ann", SqlJob.at(9))
          .end();
      MemoryTable once = job.table("once", "id INT");
      job.run(
          "INSERT INTO once SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY name ORDER BY"
              + " "
              + order
              + ") AS n FROM clicks) WHERE n = 1");

      assertThat(once.rows()).containsExactly("" + winner);
      job.blames("id = " + loser, "superseded", "deduplication on clicks")
          .showsAt("deduplication on clicks", "/samples/0/winner/id", winner);
      job.cli.ask("TRUE").has("deduplication on clicks", "complete", 2);
    }
  }
}
