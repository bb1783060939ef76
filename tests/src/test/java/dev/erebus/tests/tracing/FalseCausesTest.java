package dev.erebus.tests.tracing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Functions that invite a cause which is not true, or an operand which is not to be shown. */
class FalseCausesTest {
  private static final String SECRET = "open-sesame".toUpperCase(Locale.ROOT);

  @TempDir Path folder;

  /** A keyed function with two states and a secret. */
  private abstract static class Scripted extends KeyedProcessFunction<String, Event, Event> {
    private static final long serialVersionUID = 1L;
    final String secret = SECRET;
    transient ValueState<String> last;
    transient MapState<String, Integer> seen;

    @Override
    public void open(OpenContext context) {
      last = getRuntimeContext().getState(new ValueStateDescriptor<>("last", Types.STRING));
      seen =
          getRuntimeContext()
              .getMapState(new MapStateDescriptor<>("seen", Types.STRING, Types.INT));
    }
  }

  /** The answer for the last of some events of one key, which have these amounts. */
  private Answer ask(Scripted function, int... amounts) {
    try (Job job = new Job(folder)) {
      Events events = new Events();
      IntStream.range(0, amounts.length).forEach(at -> events.add("a", amounts[at], at + 1));
      job.sink(job.source(events.end()).keyBy(event -> event.key).process(function));
      job.run();
      return job.cli.ask("id = " + amounts.length);
    }
  }

  private static final class WritesElsewhere extends Scripted {
    private static final long serialVersionUID = 1L;
    private transient Consumer<Integer> writer;

    @Override
    public void open(OpenContext context) {
      super.open(context);
      writer = amount -> Await.unchecked(() -> write(amount));
    }

    private int write(int amount) throws IOException {
      last.update(amount == 1 ? secret : null);
      return amount;
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> out)
        throws Exception {
      if (event.amount > 0) {
        writer.accept(event.amount);
      } else if ("x".equals(last.value())) {
        out.collect(event);
      }
    }
  }

  @Test
  void stateThatUntracedCodeWritesHasNoPastAndNoText() {
    assertThat(Causes.text(ask(new WritesElsewhere(), 1, 2, 0)))
        .endsWith("The state last was empty.");
    assertThat(ask(new WritesElsewhere(), 1, 0).toString())
        .contains("not shown")
        .doesNotContain(SECRET);
  }

  private static final class Removes extends Scripted {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event event, Context context, Collector<Event> out)
        throws Exception {
      if (event.amount == 1) {
        seen.put("x", 1);
      } else if (event.amount == 2) {
        Iterator<String> keys = seen.keys().iterator();
        keys.next();
        keys.remove();
      } else if (event.amount == 3) {
        seen.remove("other");
      } else if (!seen.isEmpty()) {
        out.collect(event);
      }
    }
  }

  @Test
  void removingAnotherEntryIsNotWhatEmptiedAMap() {
    Answer answer = ask(new Removes(), 1, 2, 3, 0);

    assertThat(Causes.text(answer)).endsWith("The state seen was empty.");
    assertThat(answer.toString()).contains("ran code that is not traced");
  }

  private static final class TwoChances extends Scripted {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event event, Context context, Collector<Event> out) {
      if (event.amount > 100) {
        out.collect(event);
      }
      if (event.key.equals("vip")) {
        out.collect(event);
      }
      try {
        Long.parseLong(event.key);
      } catch (NumberFormatException harmless) {
        context.timerService().deleteEventTimeTimer(5);
      }
    }
  }

  @Test
  void theNearestTestDecidesAndNotALaterExceptionOrAnIdleDeletion() {
    assertThat(Causes.text(ask(new TwoChances(), 99)))
        .endsWith("event.amount > 100 was false: it compared 99 with 100.");
  }

  private static final class CleansUp extends Scripted {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event event, Context context, Collector<Event> out) {
      context.timerService().registerEventTimeTimer(10);
      context.timerService().registerProcessingTimeTimer(Long.MAX_VALUE / 2);
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Event> out) {
      if (time > 20) {
        out.collect(new Event((int) time, context.getCurrentKey(), 0));
      }
    }
  }

  @Test
  void aTimerThatFiredOutweighsOneLeftOver() {
    assertThat(Causes.text(ask(new CleansUp(), 1)))
        .contains("When its timer fired, time > 20 was false");
  }

  private static final class HandsOver extends Scripted {
    private static final long serialVersionUID = 1L;
    private final RuntimeException kept = new IllegalStateException(SECRET);

    @Override
    public void processElement(Event event, Context context, Collector<Event> out) {
      String[] parts = event.key.split(",");
      Arrays.fill(parts, secret);
      try {
        if (event.amount == 1) {
          throw kept;
        }
        if (parts[0].equals(event.key) || secret.getBytes(UTF_8)[0] == event.amount) {
          out.collect(event);
        }
      } catch (IllegalStateException ignored) {
        // It is swallowed.
      }
    }
  }

  @Test
  void aSecretIsNotShownByWayOfALibraryAByteOrAnOldException() {
    assertThat(Causes.text(ask(new HandsOver(), 1))).endsWith("It caught IllegalStateException.");
    assertThat(ask(new HandsOver(), 2).toString())
        .contains("was false")
        .doesNotContain(SECRET, "compared 79");
  }

  private static final class Caller {
    final String name = Thread.currentThread().getStackTrace()[2].getClassName();
  }

  private static final class NamesItself extends Scripted {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event event, Context context, Collector<Event> out) {
      out.collect(new Event(event.id, new Caller().name, 0));
    }
  }

  @Test
  void aConstructorThatReadsTheStackSeesTheOriginal() {
    ask(new NamesItself(), 1)
        .hasVerdict("met")
        .showsAt("K", "/samples/0/tuple/key", NamesItself.class.getName());
  }
}
