package dev.erebus.tests.inference;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An answer says what a filter keeps, what the tuples had, and what to change. */
class FixTest {
  @TempDir Path folder;

  private Cli run(Events events, UnaryOperator<DataStream<Event>> query) {
    try (Job job = new Job(folder)) {
      job.sink(query.apply(job.source(events.end())));
      job.run();
      return job.cli;
    }
  }

  @Test
  void aBoundIsMovedJustFarEnough() {
    Events events =
        new Events().add("a", 2, 1, 2).add("a", 7, 3).add("a", 9, 4, 5, 6).add("b", 10, 7);
    Cli cli = run(events, all -> all.filter(event -> event.amount > 10 && event.id > 0).name("F"));

    cli.ask("key = 'a'")
        .showsAt(
            "F",
            "/fix/examined",
            6,
            "/fix/rejected_by/0/conjunct",
            "amount > 10",
            "/fix/rejected_by/0/least",
            2,
            "/fix/rejected_by/0/greatest",
            9,
            "/fix/rejected_by/0/admits_one/change",
            "amount >= 9",
            "/fix/rejected_by/0/admits_one/count",
            3,
            "/fix/rejected_by/0/admits_all",
            "amount >= 2",
            "/fix/rejected_by/1",
            "");
    assertThat(cli.run("text", "show").out())
        .containsPattern("Because  F dropped .*\\(FixTest.java:\\d+, proven")
        .contains(
            "F keeps only records where amount > 10. In the dropped records, amount was 2 to 9.",
            "amount >= 9 would admit 3 of them, and amount >= 2 would admit all");
    assertThat(cli.run("text", "ask", "key = 'a'", "--limit", "2").out())
        .contains("this is based on 2 of the records");
  }

  @Test
  void aTupleThatFailsTwoPartsIsNotAdmittedByChangingOne() {
    Events events = new Events().add("VLDB J.", 1, 1, 2).add("Acta", 0, 3, 4, 5);
    Cli cli =
        run(
            events,
            all ->
                all.filter(event -> "VLDB Journal".equals(event.key) && event.amount > 0)
                    .name("F"));

    assertThat(cli.run("text", "ask", "TRUE").out())
        .contains(
            "F expects key to be 'VLDB Journal', but saw 'Acta' (3), 'VLDB J.' (2)",
            "key IN ('VLDB Journal', 'VLDB J.') would admit 2 of them",
            "F keeps only records where amount > 0. In 3 of the dropped records, amount was 0.",
            "that change alone would not be enough");
  }

  @Test
  void aFindingWhoseTuplesALaterFilterWouldDropRanksAfterOneThatMatters() {
    Events events = new Events().add("a", 0, 1).add("b", 5, 2, 3);
    Cli cli =
        run(
            events,
            all ->
                Event.keepPositive(all)
                    .filter(event -> event.id == 1)
                    .name("Near")
                    .map(event -> new Event(event.id, event.key + "!", event.amount))
                    .filter(event -> event.key.equals("a!"))
                    .name("Last"));

    cli.ask("TRUE")
        .shows("/ranked", "[\"F\",\"Near\"]")
        .showsAt("F", "/fix/dropped_later", 0)
        .showsAt("Near", "/fix/later/Last", 2);
    assertThat(cli.run("text", "show").out())
        .contains("Last would drop them all anyway: it keeps key = 'a!'");
  }

  @Test
  void aFilterThatHasAWayRoundItDropsNothingAnyway() {
    Cli cli =
        run(
            new Events().dropped(1),
            all -> {
              DataStream<Event> positive = Event.keepPositive(all);
              return positive.filter(event -> event.id > 5).name("Some").union(positive);
            });

    cli.ask("TRUE").showsAt("F", "/fix/dropped_later", 0, "/fix/rejected_by/0/admits_one/count", 1);
  }

  @Test
  void aNullIsAdmittedAsAnyOtherValueIs() {
    Cli cli =
        run(
            new Events().add(null, 1, 1, 2),
            all -> all.filter(event -> "a".equals(event.key)).name("F"));

    assertThat(cli.run("text", "ask", "TRUE").out())
        .contains("key = 'a' OR key IS NULL would admit them all")
        .doesNotContain("would not be enough");
  }

  @Test
  void nothingIsPromisedWhereAnotherPartTestsAnUnknownValue() {
    Cli cli =
        run(
            new Events().add("long".repeat(20_000), 0, 1),
            all -> all.filter(event -> event.amount > 0 && event.key.startsWith("a")).name("F"));

    assertThat(cli.run("text", "ask", "TRUE").out())
        .contains("amount >= 0 might admit it", "it tests a value that was not recorded");
  }

  @Test
  void aFlatMapsConditionIsHeldAgainstTheTupleAsItCame() {
    Cli cli =
        run(
            new Events().add("a", 5, 1).add("a", 20, 2),
            all ->
                all.flatMap(
                        (Event event, Collector<Event> out) -> {
                          event.amount -= 10;
                          if (event.amount > 0 && event.id > 1) {
                            out.collect(event);
                          }
                        },
                        all.getType())
                    .name("F"));

    assertThat(cli.run("text", "ask", "id = 1").out())
        .contains(
            "keeps only records where amount - 10 > 0. In the dropped record, amount - 10 was -5.",
            "id=1 amount=5 key='a'");
  }

  @Test
  void aTupleIsNotDroppedAnywayForLackingWhatAnotherOfItsWindowHas() {
    try (Job job = new Job(folder)) {
      job.sink(
          Event.keepPositive(job.source(new Events().add("b", 0, 1).add("a", 1, 2).end()))
              .windowAll(TumblingEventTimeWindows.of(Duration.ofMillis(10)))
              .apply(
                  (TimeWindow window, Iterable<Event> events, Collector<Keys> out) -> {
                    Keys keys = new Keys();
                    for (Event event : events) {
                      keys.all.add(event.key);
                    }
                    out.collect(keys);
                  },
                  TypeInformation.of(Keys.class))
              .filter(keys -> keys.all.contains("a")));
      job.run();

      assertThat(job.cli.run("text", "graph").out()).contains("all = collect(key)");
      job.cli.ask("TRUE").showsAt("F", "/fix/examined", 1, "/fix/dropped_later", 0);
    }
  }

  public static class Keys {
    public List<String> all = new ArrayList<>();
  }
}
