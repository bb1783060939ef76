package dev.erebus.examples.flights;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlightFilesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "JFK,2013-01-01T11:00:00Z",
        "jfk,2013-01-01 11:00",
        "JFK,2013-01-01 06:00:00-05:00",
        "JFK,2013-01-01T16:30:00+0530",
        "JFK,2013-01-01 12:00:00+01"
      })
  void anAirportAndAnHourReadTheSameHoweverTheyAreSpelt(String cells) throws IOException {
    Files.writeString(
        folder.resolve("Flights.CSV"), "carrier,flight,origin,time_hour\nDL,7," + cells);
    assertThat(FlightFiles.flights(folder))
        .singleElement()
        .usingRecursiveComparison()
        .isEqualTo(new Flights.Flight("DL", 7, "JFK", 1_357_038_000_000L));
  }
}
