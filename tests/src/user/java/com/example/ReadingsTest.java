package com.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.erebus.Erebus;
import dev.erebus.Expectation;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tests as a user writes them: on Flink's own extension, with no setting and no command. */
class ReadingsTest {
  private static final Map<String, String> ON_LOOPBACK =
      Map.of(
          "rest.bind-address", "127.0.0.1",
          "jobmanager.bind-host", "127.0.0.1",
          "taskmanager.bind-host", "127.0.0.1");

  @RegisterExtension
  static final MiniClusterExtension FLINK =
      new MiniClusterExtension(
          new MiniClusterResourceConfiguration.Builder()
              .setConfiguration(Configuration.fromMap(ON_LOOPBACK))
              .setNumberSlotsPerTaskManager(2)
              .build());

  private final StreamExecutionEnvironment env =
      StreamExecutionEnvironment.getExecutionEnvironment();

  public static class Reading {
    public int house;
    public double usage;
  }

  private static Reading reading(int house, double usage) {
    Reading reading = new Reading();
    reading.house = house;
    reading.usage = usage;
    return reading;
  }

  private DataStream<Reading> busy(Reading... readings) {
    return env.fromData(readings).filter(reading -> reading.usage > 0.5).name("Busy");
  }

  @AfterAll
  static void nothingIsLeftInTheProject() {
    assertThat(Path.of("")).isEmptyDirectory();
  }

  @Test
  void anAssertionIsAboutTheJobThatWasExecutedLast() throws Exception {
    Expectation house = Erebus.attach(env).expect("house = 14");
    busy(reading(14, 0.4), reading(15, 0.9)).sinkTo(new DiscardingSink<>());
    env.execute();
    house.assertMissing();
    assertThat(assertThrows(AssertionError.class, house::assertMet))
        .hasMessageContainingAll("MISSING", "Busy", "house=14 usage=0.4");

    busy(reading(14, 0.6)).sinkTo(new DiscardingSink<>());
    env.executeAsync();
    house.assertMet();

    Expectation word = Erebus.attach(env).expect("value = 'a'");
    env.fromData("a").sinkTo(new DiscardingSink<>());
    env.execute();
    word.assertMet();
    assertThat(assertThrows(IllegalStateException.class, house::assertMet))
        .hasMessageContaining("does not fit the job");
  }

  @Test
  @SuppressWarnings("try") // Flink's iterator declares that closing may be interrupted.
  void collectedResultsCountAsASink() throws Exception {
    Expectation kept = Erebus.attach(env).expect("house = 15");
    Expectation dropped = Erebus.attach(env).expect("house = 14");
    Expectation filtered = Erebus.attach(env).expect("house = 15").of("Busy");
    try (CloseableIterator<Reading> results =
        busy(reading(14, 0.4), reading(15, 0.9)).executeAndCollect()) {
      assertThat(results).toIterable().hasSize(1);
    }
    kept.assertMet();
    dropped.assertMissing();
    filtered.assertMet();
  }
}
