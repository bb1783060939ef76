package dev.erebus.tests.tracing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Script;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Queue;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.evictors.CountEvictor;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The test, or the exception, that kept one call from giving output. */
class DecidingLineTest {
  private static final OutputTag<Event> SMALL =
      new OutputTag<>("small", TypeInformation.of(Event.class));
  private static final OutputTag<Event> HUGE =
      new OutputTag<>("huge", TypeInformation.of(Event.class));
  private static final String API_TOKEN = "t0ken-of-the-job";

  @TempDir Path folder;

  private static final class Overdue implements FilterFunction<Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public boolean filter(Event event) {
      if (event.key.isBlank()) {
        return false;
      }
      return isTooLong(event);
    }

    private boolean isTooLong(Event event) {
      return Duration.ofSeconds(event.amount).compareTo(Duration.ofMinutes(1)) > 0;
    }
  }

  @Test
  void aHelpersTestIsNamedWithItsOperands() {
    try (Job job = new Job(folder)) {
      job.sink(
          job.source(new Events().add("a", 60, 1).add("a", 61, 2).end()).filter(new Overdue()));
      job.run();

      Answer answer = job.cli.ask("id = 1");

      assertThat(Causes.text(answer))
          .contains("isTooLong(event) was false", "compared 60000 ms with 60000 ms");
      assertThat(Causes.line(answer)).isEqualTo("return isTooLong(event);");
    }
  }

  @Test
  void callsAreGroupedByTheirLineAndTheNearestMissComesFirst() {
    try (Job job = new Job(folder)) {
      Events events =
          new Events().add(" ", 99, 1, 2, 3, 4).add("a", 10, 5).add("a", 58, 6).add("a", 30, 7);
      job.sink(job.source(events.end()).filter(new Overdue()).name("F"));
      job.run();

      Answer answer =
          job.cli
              .ask("id > 0")
              .showsAt(
                  "F",
                  "/decided_by/0/count",
                  3,
                  "/decided_by/0/nearest/tuple/id",
                  6,
                  "/decided_by/1/count",
                  4);

      assertThat(answer.at("F").at("/decided_by/0/text").asText())
          .contains("10000 ms to 58000 ms with 60000 ms");
    }
  }

  private static final class Parse implements FlatMapFunction<String, Event> {
    private static final long serialVersionUID = 1L;
    private final ObjectMapper mapper = new ObjectMapper();

    @Override
    public void flatMap(String text, Collector<Event> out) {
      try {
        out.collect(mapper.readValue(text, Event.class));
      } catch (IOException ignored) {
        // Many a job does just this.
      }
    }
  }

  @Test
  void aSwallowedExceptionIsTheCause() {
    try (Job job = new Job(folder)) {
      Script<String> texts =
          new Script<>(Types.STRING).emit("{\"id\":1}", 1).emit("{\"id\":2,\"colour\":3}", 2);
      job.sink(job.source(texts.end()).flatMap(new Parse()));
      job.run();

      Answer answer = job.cli.ask("id = 2");

      assertThat(Causes.text(answer))
          .contains("It caught UnrecognizedPropertyException: Unrecognized field \"colour\"");
      assertThat(Causes.line(answer)).contains("catch (IOException");
    }
  }

  private static final class Route extends ProcessFunction<Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event event, Context context, Collector<Event> out) {
      if (event.amount < 10) {
        context.output(SMALL, event);
      } else if (event.amount > 1000) {
        context.output(HUGE, event);
      } else {
        switch (event.key) {
          case "card", "cash" -> out.collect(event);
          default -> {}
        }
      }
    }
  }

  @Test
  void eachOutputHasItsOwnDecidingTest() {
    try (Job job = new Job(folder)) {
      SingleOutputStreamOperator<Event> routed =
          job.source(new Events().add("coupon", 50, 1).end()).process(new Route());
      job.sink(routed);
      job.sink(routed.getSideOutput(SMALL), "Small");
      job.sink(routed.getSideOutput(HUGE), "Huge");
      job.run();

      assertThat(Causes.line(job.cli.ask("id = 1", "--of", "Small"))).contains("event.amount < 10");
      assertThat(Causes.line(job.cli.ask("id = 1", "--of", "Huge")))
          .contains("event.amount > 1000");
      assertThat(Causes.text(job.cli.ask("id = 1", "--of", "K")))
          .contains("the switch on event.key took its default", "'coupon'");
    }
  }

  @Test
  void aLoopNamesTheElementThatItPassedOver() {
    try (Job job = new Job(folder)) {
      job.sink(
          job.source(new Script<>(Types.STRING).emit("the quick fox jumps", 1).end())
              .flatMap(
                  (String line, Collector<String> out) -> {
                    for (String word : line.split(" ")) {
                      if (word.length() > 3) {
                        out.collect(word);
                      }
                    }
                  },
                  Types.STRING));
      job.run();

      Answer answer =
          job.cli
              .ask("value = 'fox'")
              .shows(
                  "/because/kind", "passed_over", "/because/grade", "likely", "/unwatched", "[]");

      assertThat(Causes.text(answer)).contains("For 'fox', word.length() > 3 was false");
    }
  }

  private static final class Large extends ProcessWindowFunction<Event, Event, String, TimeWindow> {
    private static final long serialVersionUID = 1L;

    @Override
    public void process(String key, Context context, Iterable<Event> events, Collector<Event> out) {
      for (Event event : events) {
        if (event.amount >= 100) {
          out.collect(event);
        }
      }
    }
  }

  @Test
  void aWindowFunctionNamesItsTestWhetherOrNotOthersGaveOutput() {
    try (Job job = new Job(folder)) {
      job.sink(
          job.source(new Events().add("a", 100, 1).add("a", 99, 2).add("b", 7, 3).end())
              .keyBy(event -> event.key)
              .window(TumblingEventTimeWindows.of(Duration.ofSeconds(1)))
              .process(new Large()));
      job.run();

      assertThat(Causes.text(job.cli.ask("id = 2")))
          .contains("passed over 1 record", "compared 99 with 100");
      assertThat(Causes.text(job.cli.ask("id = 3")))
          .contains("dropped 1 record", "compared 7 with 100");
    }
  }

  @Test
  void anEvictorsVictimIsFound() {
    try (Job job = new Job(folder)) {
      job.sink(
          job.source(new Events().add("a", 100, 1, 2, 3).end())
              .keyBy(event -> event.key)
              .window(TumblingEventTimeWindows.of(Duration.ofSeconds(1)))
              .evictor(CountEvictor.of(2))
              .process(new Large()));
      job.run();

      assertThat(Causes.text(job.cli.ask("id = 1")))
          .contains("passed over 1 record", "Its evictor removed it");
    }
  }

  private static final class Guard implements FilterFunction<Event> {
    private static final long serialVersionUID = 1L;
    private final String expected;

    Guard(String expected) {
      this.expected = expected;
    }

    @Override
    public boolean filter(Event event) {
      return event.amount == 1 ? event.key.equals(expected) : event.key.equals(API_TOKEN);
    }
  }

  @Test
  void noSecretIsAnOperand() {
    try (Job job = new Job(folder)) {
      job.sink(
          job.source(new Events().add("guess", 1, 1).add("guess", 2, 2).end())
              .filter(new Guard("s3same".repeat(2))));
      job.run();

      assertThat(Causes.text(job.cli.ask("id = 1")))
          .contains("event.key.equals(expected) was false", "'guess'");
      assertThat(job.cli.ask("id > 0").toString())
          .contains("not shown")
          .doesNotContain("s3same", API_TOKEN);
    }
  }

  @Test
  void whileAnythingIsRedactedNoOperandIsRecorded() {
    try (Job job = new Job(folder, "erebus.redact=amount")) {
      job.sink(job.source(new Events().add("a", 47, 1).end()).filter(new Overdue()));
      job.run();

      assertThat(Causes.text(job.cli.ask("id = 1")))
          .contains("isTooLong(event) was false")
          .doesNotContain("47", "compared");
    }
  }

  @Test
  void withTracingOffOnlyTheDropIsKnown() {
    try (Job job = new Job(folder, "erebus.trace=false")) {
      job.sink(job.source(new Events().add("a", 60, 1).end()).filter(new Overdue()).name("F"));
      job.run();

      assertThat(job.cli.ask("id = 1").has("F", "complete", 1).toString())
          .doesNotContain("was false");
    }
  }

  private static final class Locked extends KeyedProcessFunction<String, Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public synchronized void processElement(Event event, Context context, Collector<Event> out) {
      if (event.amount > 5) {
        out.collect(event);
      }
    }
  }

  @Test
  void aRefusedFunctionRunsAsItIsAndTheAnswerSaysWhy() {
    try (Job job = new Job(folder)) {
      Queue<String> results =
          job.sink(
              job.source(new Events().add("a", 1, 1).add("b", 9, 2).end())
                  .keyBy(event -> event.key)
                  .process(new Locked())
                  .name("P"));
      job.run();

      assertThat(results).containsExactly("2,b,9");
      job.cli
          .ask("id = 1")
          .shows(
              "/unwatched/0/at",
              "P",
              "/unwatched/0/not_traced_because",
              "processElement is synchronized");
    }
  }
}
