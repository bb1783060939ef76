package dev.erebus.tests.patterns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.cep.CEP;
import org.apache.flink.cep.PatternFlatSelectFunction;
import org.apache.flink.cep.functions.PatternProcessFunction;
import org.apache.flink.cep.functions.TimedOutPartialMatchHandler;
import org.apache.flink.cep.nfa.aftermatch.AfterMatchSkipStrategy;
import org.apache.flink.cep.pattern.Pattern;
import org.apache.flink.cep.pattern.WithinType;
import org.apache.flink.cep.pattern.conditions.IterativeCondition;
import org.apache.flink.cep.pattern.conditions.SimpleCondition;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each way in which a pattern gives no match. One job holds several, each under its own key. */
class CausesTest {
  private static final Duration TENTH = Duration.ofMillis(100);
  private static final OutputTag<Event> TIMEOUTS = new OutputTag<>("timeouts", Matches.EVENT);

  @TempDir Path folder;
  private final Events events = new Events();

  private static Answer ask(Job job, String key, String sink) {
    return job.cli.ask("key = '" + key + "'", "--of", sink);
  }

  private static Answer missing(Job job, String key, String sink, String kind, String... words) {
    return Matches.blames(ask(job, key, sink).hasVerdict("missing"), kind, words);
  }

  private static void add(Job job, DataStream<Event> source, String name, Pattern<Event, ?> it) {
    job.sink(Matches.of(source, it, name + " pattern"), name);
  }

  private static Pattern<Event, Event> thenLarge() {
    return Matches.begin(1).followedBy("b").where(SimpleCondition.of(event -> event.amount > 40));
  }

  @Test
  void conditionsContiguityNegationsAndTime() {
    events.add("none", 7, 10).add("none", 2, 20).add("none", 90, 30);
    events.add("near", 1, 10).add("near", 5, 20).add("near", 39, 30);
    events.add("slow", 1, 10).add("slow", 50, 135);
    events.add("edge", 1, 10).add("edge", 50, 110);
    events.add("alone", 1, 10);
    events.add("between", 1, 10).add("between", 3, 20).add("between", 2, 30);
    events.add("twice", 1, 10, 20).add("twice", 3, 30).add("twice", 1, 40).end();
    try (Job job = new Job(folder, "parallelism.default=2")) {
      DataStream<Event> source = job.source(events);
      add(job, source, "Large", thenLarge().within(TENTH));
      add(job, source, "Strict", Matches.begin(1).next("b").where(Matches.amount(2)));
      add(job, source, "Thrice", Matches.begin(1).times(3).consecutive());
      add(
          job,
          source,
          "Not",
          Matches.begin(1)
              .notFollowedBy("stop")
              .where(Matches.amount(3))
              .followedBy("b")
              .where(Matches.amount(2)));
      add(
          job,
          source,
          "Gap",
          thenLarge().within(Duration.ofMillis(20), WithinType.PREVIOUS_AND_CURRENT));
      job.run();

      missing(job, "none", "Large", "not_begun", "\"a\" rejected 3 events", "compared 2 with 1")
          .shows("/because/grade", "proven", "/unwatched", "[]");
      Answer near =
          missing(
              job, "near", "Large", "rejected", "\"b\" rejected 2 events", "compared 39 with 40");
      assertThat(near.json.at("/because/location").asText()).startsWith("CausesTest.java:");
      missing(
              job,
              "slow",
              "Large",
              "timed_out",
              "within 100 ms",
              "that fits \"b\" came 25 ms too late")
          .shows(
              "/by_key/0/pattern/stages/1",
              "{\"name\":\"b\",\"is_negation\":false,\"reached\":1,\"died\":1,\"waiting\":0}");
      missing(job, "edge", "Large", "timed_out", "at that very time");
      missing(job, "alone", "Large", "timed_out", "with no event for \"b\"");
      missing(
          job,
          "between",
          "Strict",
          "broken",
          "\"b\" must take the very next event",
          "compared 3 with 2");
      missing(
          job, "alone", "Strict", "abandoned", "was still waiting for an event that fits \"b\"");
      missing(job, "twice", "Thrice", "broken", "had 2 of the 3 events that \"a\" needs");
      missing(job, "between", "Not", "negated", "\"stop\" forbids", "amount=3");
      missing(job, "slow", "Gap", "timed_out", "within 20 ms of the event before");
    }
  }

  @Test
  void loopsGroupsSkipsAndIterativeConditions() {
    events.add("skip", 1, 10, 20).add("skip", 2, 30);
    events.add("greedy", 1, 10).add("greedy", 50, 20, 30);
    events.add("tardy", 1, 10).add("tardy", 3, 20, 30).add("tardy", 2, 500);
    events.add("falls", 1, 10).add("falls", 0, 20);
    events.add("group", 1, 10).add("group", 2, 20).add("group", 3, 30).add("group", 2, 40);
    events.add("drifts", 1, 10).add("drifts", 7, 20).add("drifts", 2, 30).end();
    try (Job job = new Job(folder)) {
      DataStream<Event> source = job.source(events);
      add(
          job,
          source,
          "Skip",
          Pattern.<Event>begin("a", AfterMatchSkipStrategy.skipPastLastEvent())
              .where(Matches.amount(1))
              .followedBy("b")
              .where(Matches.amount(2)));
      add(
          job,
          source,
          "Greedy",
          thenLarge().oneOrMore().greedy().followedBy("c").where(Matches.amount(50)).within(TENTH));
      add(
          job,
          source,
          "Threes",
          Matches.begin(1)
              .next("b")
              .where(Matches.amount(3))
              .oneOrMore()
              .next("c")
              .where(Matches.amount(2))
              .within(TENTH));
      add(job, source, "Rising", Matches.begin(1).next("b").where(new AboveTheFirst()));
      add(
          job,
          source,
          "Group",
          Matches.begin(1)
              .followedBy(
                  Pattern.<Event>begin("b")
                      .where(Matches.amount(2))
                      .followedBy("c")
                      .where(Matches.amount(3)))
              .times(2)
              .within(TENTH));
      add(
          job,
          source,
          "Loop",
          Matches.begin(1).oneOrMore().next("b").where(Matches.amount(2)).within(TENTH));
      job.run();

      Matches.blames(
          job.cli.ask("key = 'skip' AND id = 20", "--of", "Skip").hasVerdict("missing"),
          "discarded",
          "skipPastLastEvent()",
          "discarded it for the match that began at");
      missing(job, "greedy", "Greedy", "rejected", "it also fits \"b\", which is greedy");
      missing(job, "tardy", "Threes", "timed_out", "came 390 ms too late");
      missing(job, "falls", "Rising", "broken", "compared 0 with 1");
      missing(job, "group", "Group", "timed_out", "had 1 of the 2 events that \"c\" needs");
      missing(job, "drifts", "Loop", "broken", "\"b\" must take the very next event", "amount=7");
    }
  }

  @Test
  void functionsTimeoutsAndLateEvents() {
    events.add("small", 1, 10).add("small", 41, 20).add("paid", 1, 10).add("paid", 99, 20);
    events
        .add("late", 1, 10)
        .add("idle", 1, 10)
        .add("noise", 1, 10)
        .add("noise", -5, 20)
        .watermark(50);
    events.add("late", 60, 30).add("idle", 5, 30).end();
    try (Job job = new Job(folder)) {
      SingleOutputStreamOperator<Event> matches =
          Matches.byKey(Event.keepPositive(job.source(events)), thenLarge().within(TENTH))
              .process(new OnlyHuge(), Matches.EVENT)
              .name("P");
      job.sink(matches);
      job.sink(matches.getSideOutput(TIMEOUTS), "Timeouts");
      job.run();

      missing(
          job,
          "small",
          "K",
          "no_output",
          "was complete, but its function emitted nothing",
          "compared 41 with 90");
      missing(job, "paid", "Timeouts", "no_output", "did not time out");
      Matches.blames(ask(job, "idle", "K"), "timed_out", "emitted only 1 record to side outputs");
      ask(job, "idle", "Timeouts").hasVerdict("met");
      missing(job, "late", "K", "late", "An event that fits \"b\"", "20 ms behind the watermark");
      // Neither the late event nor the filtered one would have been taken.
      missing(job, "idle", "K", "timed_out", "with no event for \"b\"");
      missing(job, "noise", "K", "timed_out", "with no event for \"b\"").has("F", "complete", 1);
    }
  }

  @Test
  void waitsOnlyWhileTheKeyHasSomethingOpen() {
    events.add("open", 1, 10).add("over", 1, 10).add("over", 3, 20).watermark(50);
    events.add("unsorted", 1, 60).add("unsorted", 2, 70);
    try (Job job = new Job(folder)) {
      add(job, job.source(events), "K", Matches.begin(1).next("b").where(Matches.amount(2)));
      job.start();
      job.cli.awaitWatermark(50);

      Await.value(() -> ask(job, "over", "K"), it -> it.verdict().equals("missing"))
          .shows("/because/kind", "broken");
      Matches.blames(
          ask(job, "open", "K").hasVerdict("waiting"),
          "waiting",
          "is waiting for an event that fits \"b\"");
      ask(job, "unsorted", "K")
          .hasVerdict("waiting")
          .shows("/because/kind", "waiting", "/by_key/0/pattern/unsorted", 2);
    }
  }

  @Test
  void aPatternInEventTimeOnAStreamWithNoWatermarks() {
    try (Job job = new Job(folder)) {
      DataStream<Event> untimed =
          job.env.fromData(new Event(1, "x", 1), new Event(2, "x", 1)).name("S");
      add(job, untimed, "K", Matches.begin(1).times(2));
      job.run();

      missing(job, "x", "K", "late", "goes by event time", "no timestamps", "inProcessingTime()");
      assertThat(job.cli.run("text", "check").out()).contains("error[no-watermarks]  K pattern");
    }
  }

  @Test
  void aResultThatIsTextIsTiedToTheEventsThatItMentions() {
    events.add("ann", 1, 10).add("ann", 3, 20).add("bob", 1, 30).add("bob", 4, 40).end();
    try (Job job = new Job(folder)) {
      PatternFlatSelectFunction<Event, String> alert =
          (match, out) -> out.collect("alert for " + match.get("a").get(0).key);
      job.sink(
          Matches.byKey(job.source(events), Matches.begin(1).next("b").where(Matches.amount(2)))
              .flatSelect(alert, Types.STRING));
      job.run();

      Matches.blames(job.cli.ask("value = 'alert for ann'"), "broken", "compared 3 with 2")
          .shows("/untraced", "[]");
    }
  }

  @Test
  void attemptsThatGotEquallyFarAreToldWithTheirOwnEnds() {
    events.add("x", 1, 10).add("x", 2, 20).add("x", 1, 30).add("x", 5, 200).end();
    try (Job job = new Job(folder)) {
      add(
          job,
          job.source(events),
          "K",
          Matches.begin(1).next("b").where(Matches.amount(5)).within(TENTH));
      job.run();

      assertThat(job.cli.run("text", "ask", "key = 'x'").out())
          .contains("came 70 ms too late", "got as far, but \"b\" must take");
    }
  }

  @Test
  void whatCouldNotHaveHelpedIsNotBlamed() {
    events.add("late", 1, 300).add("late", 50, 415).watermark(420).add("late", 1, 10);
    events.add("filtered", 1, 500).add("filtered", 50, 620).add("filtered", 77, 5000);
    events.add("needed", 1, 500).add("needed", 77, 510);
    events.add("early", 1, 500).add("early", 50, 510).end();
    try (Job job = new Job(folder)) {
      add(
          job,
          job.source(events).filter(event -> event.amount != 77).name("F"),
          "K",
          thenLarge().within(TENTH));
      job.run();

      missing(job, "late", "K", "timed_out", "came 15 ms too late");
      missing(job, "filtered", "K", "timed_out", "came 20 ms too late");
      missing(job, "needed", "K", "filtered", "F dropped");
      Matches.blames(job.cli.ask("key = 'early'", 520, 900), "range", "which is outside the range");
    }
  }

  @Test
  void theQuestionsOtherValuesChooseAmongTheAttemptsOfABusyKey() {
    events.add("x", 1, 10).add("x", 50, 20).add("x", 7, IntStream.range(200, 11_200).toArray());
    events.emit(new Event(-1, "x", 1), 12_000).emit(new Event(-2, "x", 60), 12_130).end();
    try (Job job = new Job(folder)) {
      job.sink(
          Matches.byKey(job.source(events), thenLarge().within(TENTH))
              .select(it -> it.get("b").get(0), Matches.EVENT));
      job.run();

      Matches.blames(job.cli.ask("key = 'x' AND amount = 60"), "timed_out", "came 30 ms too late");
      Matches.blames(job.cli.ask("key = 'x' AND amount > 55"), "timed_out", "came 30 ms too late");
    }
  }

  @Test
  void anUntilIsToldApartAndSoAreRedactedKeys() {
    events.add("x", 1, 10).add("y", 1, 10, 20).add("x", 99, 30).end();
    try (Job job = new Job(folder, "erebus.redact=id")) {
      add(job, job.source(events), "K", Matches.begin(1).timesOrMore(3).until(Matches.amount(99)));
      job.run();

      missing(job, "x", "K", "broken", "had 1 of the 3", "it met the until condition");
      missing(job, "y", "K", "abandoned", "had 2 of the 3");
    }
  }

  @Test
  void inProcessingTimeAndWithNoKey() {
    events.add("x", 1, 10).add("y", 3, 20).add("x", 2, 30).end();
    try (Job job = new Job(folder)) {
      job.sink(
          CEP.pattern(job.source(events), Matches.begin(1).next("b").where(Matches.amount(2)))
              .inProcessingTime()
              .select(Matches::summary, Matches.EVENT));
      job.run();

      missing(job, "x", "K", "broken", "must take the very next event", "key='y'");
    }
  }

  private static final class AboveTheFirst extends IterativeCondition<Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public boolean filter(Event event, Context<Event> context) throws Exception {
      return event.amount > context.getEventsForPattern("a").iterator().next().amount;
    }
  }

  private static final class OnlyHuge extends PatternProcessFunction<Event, Event>
      implements TimedOutPartialMatchHandler<Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processMatch(
        Map<String, List<Event>> match, Context context, Collector<Event> out) {
      Event last = match.get("b").get(0);
      if (last.amount > 90) {
        out.collect(last);
      }
    }

    @Override
    public void processTimedOutMatch(Map<String, List<Event>> match, Context context) {
      context.output(TIMEOUTS, match.get("a").get(0));
    }
  }
}
