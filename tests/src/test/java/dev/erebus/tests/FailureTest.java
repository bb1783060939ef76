package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Folders;
import dev.erebus.tests.harness.Job;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.java.tuple.Tuple1;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.co.CoMapFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An exception is a cause: the answer names who threw what, where, and on which tuple. */
class FailureTest {
  private static final CountDownLatch ASLEEP = new CountDownLatch(1);
  private static final AtomicBoolean WAS_INITIALISED = new AtomicBoolean();

  @TempDir Path folder;

  private final Events events = new Events();

  @ParameterizedTest
  @ValueSource(strings = {"pipeline.object-reuse=true", "pipeline.operator-chaining.enabled=false"})
  void theOperatorThatThrewIsNamedAndNotThoseBeforeIt(String setting) {
    try (Job job = new Job(folder, setting)) {
      DataStream<Event> kept = Event.keepPositive(job.source(events));
      job.sink(kept.map(event -> Integer.parseInt(event.key)).name("Parse").filter(n -> n > 0));
      events.add("7", 1, 1).add("seven", 1, 2).add("8", 1, 3);
      assertThatThrownBy(job::run).hasRootCauseInstanceOf(NumberFormatException.class);

      Answer answer = job.cli.ask("value = 8").hasVerdict("unknown");
      answer.shows(
          "/failures/0/at", "[\"Parse\"]",
          "/failures/0/fatal", true,
          "/failures/0/exceptions/0/class", "java.lang.NumberFormatException",
          "/failures/0/exceptions/0/message", "For input string: \"seven\"",
          "/failures/0/tuple/key", "seven",
          "/failures/0/rowtime", 2,
          "/failures/0/restarts", 0);
      assertThat(answer.json.get("failures")).hasSize(1);
      assertThat(answer.json.at("/failures/0/location").asText()).matches("FailureTest.java:\\d+");
      assertThat(job.cli.run("text", "ask", "value = 8").out())
          .containsSubsequence("UNKNOWN", "Because  Parse, at FailureTest.java:", "key='seven'")
          .doesNotContain("upstream of Flink", "Held by");
    }
  }

  @Test
  void aCrashLoopTellsItsRestartsAndKeepsWhatCameBeforeTheBadTuple() {
    try (Job job = new Job(folder, restarts(2))) {
      DataStream<Event> kept = Event.keepPositive(job.source(events));
      job.sink(kept.keyBy(event -> event.key).reduce((a, b) -> a.plus(divided(b))).name("Sum"));
      events.dropped(1).kept(2, 3);
      assertThatThrownBy(job::run).hasRootCauseInstanceOf(ArithmeticException.class);

      Answer answer = job.cli.ask("TRUE");
      answer.shows(
          "/failures/0/at", "[\"Sum\"]",
          "/failures/0/tuple/id", 3,
          "/failures/0/times", 3,
          "/failures/0/restarts", 2);
      assertThat(answer.count("F")).as("%s", answer).isOne();
      assertThat(answer.count("K")).as("%s", answer).isOne();
    }
  }

  @Test
  void anOperatorWithTwoInputsTellsTheTupleThatItHadInHand() {
    try (Job job = new Job(folder)) {
      DataStream<Event> source = job.source(events);
      job.sink(
          source
              .filter(event -> event.amount == 0)
              .keyBy(event -> event.key)
              .connect(source.filter(event -> event.amount > 0).keyBy(event -> event.key))
              .map(new SecondThrows())
              .name("Both"));
      events.dropped(1).kept(2);
      assertThatThrownBy(job::run).hasRootCauseInstanceOf(ArithmeticException.class);

      job.cli.ask("id = 2").shows("/failures/0/at", "[\"Both\"]", "/failures/0/tuple/id", 2);
    }
  }

  @Test
  void aTimerIsBlamedForItsOwnExceptionButNotForOneFurtherOn() {
    try (Job job = new Job(folder)) {
      DataStream<Event> timed =
          job.source(events).keyBy(event -> event.key).process(new Alarm()).name("Alarm");
      job.sink(timed.map(new Bell()).name("Bell"));
      events.kept(1).watermark(10);
      assertThatThrownBy(job::run).hasRootCauseMessage("the alarm rang");

      job.cli.ask("id = 1").shows("/failures/0/at", "[\"Alarm\"]", "/failures/0/tuple", "null");
    }
    try (Job job = new Job(folder)) {
      job.sink(
          job.source(events)
              .keyBy(event -> event.key)
              .window(TumblingEventTimeWindows.of(Duration.ofMillis(5)))
              .reduce(Event::plus)
              .name("W")
              .map(FailureTest::divided)
              .name("After"));
      assertThatThrownBy(job::run).hasRootCauseInstanceOf(ArithmeticException.class);

      job.cli.ask("id = 1").shows("/failures/0/at", "[\"After\"]", "/failures/0/tuple/id", 1);
    }
  }

  @Test
  void aFunctionThatCannotOpenIsTheCauseAndItsCredentialsAreNotTold() throws IOException {
    try (Job job = new Job(folder)) {
      job.sink(Event.keepPositive(job.source(events).map(new Lookup("hunter" + 22)).name("Db")));
      assertThatThrownBy(job::run).hasRootCauseInstanceOf(IOException.class);

      Answer answer = job.cli.ask("id = 1").hasVerdict("unknown");
      answer.shows(
          "/state", "stopped",
          "/failures/0/at", "[\"Db\"]",
          "/failures/0/exceptions/0/class", "java.lang.IllegalStateException",
          "/failures/0/exceptions/0/message", "*** was refused",
          "/failures/0/exceptions/1/message", "no route to db://***@host?token=*** as ***");
      assertThat(channelText()).doesNotContain("hunter22", "s3cr", "t0k3n");
    }
  }

  @Test
  void norIsASecretThatAClassOffTheStackHolds() throws IOException {
    try (Job job = new Job(folder)) {
      job.sink(job.source(events.kept(1)).map(FailureTest::logIn).name("Db"));
      assertThatThrownBy(job::run).hasRootCauseInstanceOf(IOException.class);

      job.cli.ask("id = 1").shows("/failures/0/exceptions/0/message", "no entry with *** or ***");
      assertThat(channelText()).doesNotContain("emases", "swordfish");
      assertThat(WAS_INITIALISED).isFalse();
    }
  }

  @Test
  @SuppressWarnings("deprecation") // 1.20 deprecates the parameter type of Sink's one method.
  void norIsOneThatASinksWriterHoldsInAnyForm() {
    try (Job job = new Job(folder)) {
      Sink<Event> sink = context -> new Refused();
      job.source(events.kept(1)).sinkTo(sink).name("K");
      assertThatThrownBy(job::run).hasRootCauseInstanceOf(IOException.class);

      job.cli.ask("id = 1").shows("/failures/0/exceptions/0/message", "*** *** *** *** ***");
    }
  }

  @Test
  void aTupleThatCannotBeSerialisedIsNotBlamedOnTheFunctionThatPassedItOn() {
    try (Job job = new Job(folder, "pipeline.object-reuse=true")) {
      job.sink(
          job.source(events.kept(1))
              .map(event -> Tuple1.of((Long) null), Types.<Tuple1<Long>>TUPLE(Types.LONG))
              .filter(tuple -> true)
              .name("F")
              .rebalance());
      assertThatThrownBy(job::run).hasStackTraceContaining("NullFieldException");

      assertThat(job.cli.run("text", "ask", "TRUE").out())
          .contains("Flink's serializer for the output of F");
    }
  }

  @Test
  void nothingRedactedIsToldOfAFailure() throws IOException {
    try (Job job = new Job(folder, "erebus.redact=key")) {
      job.sink(job.source(events).filter(event -> Integer.parseInt(event.key) > 0).name("F"));
      events.add("ann@example.org", 1, 5);
      assertThatThrownBy(job::run).hasRootCauseInstanceOf(NumberFormatException.class);

      job.cli
          .ask("id = 5")
          .shows(
              "/failures/0/exceptions/0/class", "java.lang.NumberFormatException",
              "/failures/0/exceptions/0/message", "null",
              "/failures/0/tuple/id", 5);
      assertThat(channelText()).contains("NumberFormatException").doesNotContain("ann@example");
    }
  }

  @Test
  void aFilterWhoseExceptionIsCaughtUpstreamIsNotRuledOut() {
    try (Job job = new Job(folder)) {
      DataStream<Event> forgiven =
          job.source(events).flatMap(FailureTest::forgive).returns(Event.class).name("Forgive");
      job.sink(forgiven.filter(event -> 10 / event.amount > 0).name("F"));
      events.kept(1).dropped(2, 3).kept(4).end();
      job.run();

      Answer answer = job.cli.ask("id = 3").hasVerdict("missing");
      answer.shows("/failures/0/at", "[\"F\"]", "/failures/0/fatal", false);
      assertThat(answer.unwatched()).containsExactly("F");
      assertThat(job.cli.run("text", "ask", "id = 3").out())
          .contains("Because  F, at FailureTest.java:", "threw", "possible")
          .doesNotContainPattern("Ruled out.*\\bF\\b")
          .doesNotContain("upstream of Flink");
    }
  }

  @Test
  void aTupleThatNeverBecameTextForTheSinkIsNoResult() {
    try (Job job = new Job(folder)) {
      job.sink(job.source(events).map(event -> "" + 10 / event.amount).name("Text"));
      events.kept(1).dropped(2);
      assertThatThrownBy(job::run).hasRootCauseInstanceOf(ArithmeticException.class);

      job.cli.ask("id = 2").hasVerdict("unknown").shows("/failures/0/at", "[\"Text\"]");
      assertThat(job.cli.run("text", "ask", "id = 1").out())
          .startsWith("MET      1 result for K with id = 1")
          .contains("Results are seen before Text turns them into the sink's text.");
    }
  }

  @Test
  @SuppressWarnings("deprecation") // 1.20 deprecates the parameter type of Sink's one method.
  void norIsOneThatTheSinkThrewOn() {
    try (Job job = new Job(folder)) {
      Sink<Event> sink = context -> new Divider();
      job.source(events).flatMap(FailureTest::forgive).returns(Event.class).sinkTo(sink).name("K");
      events.dropped(1).kept(2).dropped(3).end();
      job.run();

      job.cli.ask("id = 2").hasVerdict("missing").shows("/failures/0/at", "[\"K\"]");
      assertThat(job.cli.ids(job.cli.ask("TRUE").id(), "K")).containsExactly(1, 3);
    }
  }

  @Test
  void aKeyThatCannotBeMadeIsNotBlamedOnTheFunctionBeforeIt() throws IOException {
    try (Job job = new Job(folder)) {
      String password = "open " + folder.getFileName();
      job.sink(
          Event.keepPositive(job.source(events))
              .keyBy(event -> Integer.parseInt(password))
              .reduce(Event::plus));
      events.kept(1);
      assertThatThrownBy(job::run).hasRootCauseInstanceOf(NumberFormatException.class);

      assertThat(job.cli.run("text", "ask", "id = 1").out())
          .contains("the keyBy or partitioner after F, at FailureTest.java:", "string: \"***\"");
      assertThat(channelText()).doesNotContain(password);
    }
  }

  @Test
  void aCancelledJobHasNoFailure() {
    try (Job job = new Job(folder)) {
      job.sink(job.source(events.kept(1)).map(FailureTest::sleepForGood));
      job.start();
      Await.until("the map sleeps", () -> ASLEEP.getCount() == 0);
      job.cancel();

      job.cli.ask("id = 1").shows("/failures", "[]");
    }
  }

  private static String[] restarts(int attempts) {
    return new String[] {
      "restart-strategy.type=fixed-delay",
      "restart-strategy.fixed-delay.delay=0s",
      "restart-strategy.fixed-delay.attempts=" + attempts
    };
  }

  private String channelText() throws IOException {
    return Folders.text(folder.resolve("channel"));
  }

  private static Event divided(Event event) {
    return new Event(event.id, event.key, 1 / (event.amount - 1));
  }

  private static void forgive(Event event, Collector<Event> out) {
    try {
      out.collect(event);
    } catch (RuntimeException ignored) {
      // As many a parser does.
    }
  }

  private static Event logIn(Event event) throws IOException {
    throw new IOException(
        Vault.REFUSAL + Vault.PASSWORD + " or " + (event.id > 0 ? Vault.word() : Unused.WORD));
  }

  private static Event sleepForGood(Event event) throws InterruptedException {
    ASLEEP.countDown();
    Thread.sleep(Long.MAX_VALUE);
    return event;
  }

  private static final class Divider implements SinkWriter<Event> {
    @Override
    public void write(Event event, Context context) {
      divided(event);
    }

    @Override
    public void flush(boolean endOfInput) {}

    @Override
    public void close() {}
  }

  private static final class Refused implements SinkWriter<Event> {
    private final Optional<String> first = Optional.of("ONEONE".toLowerCase(Locale.ROOT));
    private final AtomicReference<String> second = new AtomicReference<>("two".repeat(2));
    private final byte[] third = "threethree".getBytes(StandardCharsets.UTF_8);
    private final String login = "ann:" + "four".repeat(2);
    private final String hookPath = "/services/" + "five".repeat(2);

    @Override
    public void write(Event event, Context context) throws IOException {
      String key = new String(third, StandardCharsets.UTF_8);
      throw new IOException(
          String.join(" ", first.get(), second.get(), key, login.substring(4), hookPath));
    }

    @Override
    public void flush(boolean endOfInput) {}

    @Override
    public void close() {}
  }

  private static final class Vault {
    static final String REFUSAL = "no entry with ";
    static final String PASSWORD = "swordfish";
    private static final String WORD = new StringBuilder("sesame").reverse().toString();

    static String word() {
      return WORD;
    }
  }

  private static final class Unused {
    static final String WORD = "was " + WAS_INITIALISED.getAndSet(true);
  }

  /** Has a helper that another function calls. */
  private static final class Bell implements MapFunction<Event, Event> {
    private static final long serialVersionUID = 1L;

    static void ring() {
      throw new AssertionError("the alarm rang");
    }

    @Override
    public Event map(Event event) {
      return event;
    }
  }

  private static final class SecondThrows implements CoMapFunction<Event, Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public Event map1(Event event) {
      return event;
    }

    @Override
    public Event map2(Event event) {
      return divided(event);
    }
  }

  private static final class Alarm extends KeyedProcessFunction<String, Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event event, Context context, Collector<Event> out) {
      context.timerService().registerEventTimeTimer(event.id + 1);
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Event> out) {
      Bell.ring();
    }
  }

  private static final class Lookup extends RichMapFunction<Event, Event> {
    private static final long serialVersionUID = 1L;

    private final String login;

    Lookup(String login) {
      this.login = login;
    }

    @Override
    public void open(OpenContext context) {
      IOException cause =
          new IOException("no route to db://ann:s3cr@t@host?token=t0k3n as Zx81kq0a");
      throw new IllegalStateException(login + " was refused", cause);
    }

    @Override
    public Event map(Event event) {
      return event;
    }
  }
}
