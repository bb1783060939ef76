package dev.erebus.tests.inference;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Script;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What a function does depends on more than its own code: on subclasses, threads and the locale.
 */
class SurroundingsTest {
  @TempDir Path folder;

  private static JsonNode operator(Job job, String name) {
    return job.cli.graph().findParents("name").stream()
        .filter(operator -> operator.get("name").asText().equals(name))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void aMethodIsFollowedOnlyIfNoSubclassOverridesIt() {
    Script<Crate> crates = new Script<>(TypeInformation.of(Crate.class)).emit(new Doubling(), 1);
    try (Job job = new Job(folder)) {
      DataStream<Crate> kept = job.source(crates.end()).filter(crate -> crate.size > 1).name("F");
      job.sink(kept.map(crate -> new Event(crate.getId(), "a", crate.getSize())).name("M"));
      job.sink(
          kept.keyBy(crate -> crate.size)
              .window(TumblingEventTimeWindows.of(Duration.ofSeconds(1)))
              .reduce(
                  (a, b) -> {
                    a.size = a instanceof Doubling ? 0 : a.size;
                    return a;
                  })
              .name("R"),
          "K2");
      job.run();

      job.cli.ask("id = 7 AND amount = 2", "--of", "K").has("F", "complete", 1);
      job.cli.ask("id = 8", "--of", "K").has("F", "complete", 0);
      assertThat(operator(job, "R").at("/inputs/0/unmapped").has("size")).isTrue();
    }
  }

  @Test
  void aFieldThatAnotherThreadCanReachIsNoConstant() {
    try (Job job = new Job(folder)) {
      job.sink(job.source(new Events().end()).filter(new Tunable()).name("F"));
      job.run();

      assertThat(operator(job, "F").path("condition_lacks").asText())
          .isEqualTo("it depends on the field least, which other code can reach");
    }
  }

  @Test
  void caseIsNotMappedInTurkish() {
    Locale usual = Locale.getDefault();
    try (Job job = new Job(folder)) {
      Locale.setDefault(Locale.forLanguageTag("tr"));
      Events events = new Events().add("izmir", 0, 1);
      job.sink(
          Event.keepPositive(job.source(events.end()))
              .map(event -> new Event(event.id, event.key.toUpperCase(), event.amount)));
      job.run();

      job.cli.ask("key <> 'IZMIR'").has("F", "complete", 1);
    } finally {
      Locale.setDefault(usual);
    }
  }

  @Test
  void aTaskManagerWithAnotherLocaleVouchesForNothing() {
    Locale usual = Locale.getDefault();
    try (Job job = new Job(folder)) {
      DataStream<Long> numbers =
          job.env.fromSource(new InTurkey(), WatermarkStrategy.noWatermarks(), "S");
      Queue<String> results = job.sink(numbers.map(number -> ("izmir" + number).toUpperCase()));
      job.run();

      assertThat(results).containsExactly("\u0130ZM\u0130R1");
      assertThat(job.cli.countRuns()).isZero();
    } finally {
      Locale.setDefault(usual);
    }
  }

  /** A tuple that has a subclass. */
  public static class Crate {
    public int id = 7;
    public int size = 1;

    public int getId() {
      return id;
    }

    public int getSize() {
      return size;
    }
  }

  /** Gives the cluster, which unpacks it, another locale than the job was submitted in. */
  private static final class InTurkey extends NumberSequenceSource {
    private static final long serialVersionUID = 1L;

    InTurkey() {
      super(1, 1);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      Locale.setDefault(Locale.forLanguageTag("tr"));
    }
  }

  private static final class Tunable extends RichFilterFunction<Event> {
    static final Queue<Tunable> RUNNING = new ConcurrentLinkedQueue<>();
    private static final long serialVersionUID = 1L;
    volatile int least = 1;

    @Override
    public void open(OpenContext context) {
      RUNNING.add(this);
    }

    @Override
    public boolean filter(Event event) {
      return event.amount >= least;
    }
  }
}
