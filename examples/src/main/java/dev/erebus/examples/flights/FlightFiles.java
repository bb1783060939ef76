package dev.erebus.examples.flights;

import dev.erebus.examples.common.BadInputException;
import dev.erebus.examples.flights.Flights.Flight;
import dev.erebus.examples.flights.Flights.Weather;
import dev.erebus.examples.table.Table;
import dev.erebus.examples.table.TextFiles;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Reads the files of the nycflights13 data set, which write a missing value as NA. */
final class FlightFiles {
  private static final String CARRIER = "carrier";
  private static final String FLIGHT = "flight";
  private static final String ORIGIN = "origin";
  private static final String TEMP = "temp";
  private static final String HOUR = "time_hour";
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
          .appendPattern("[XXX][XX][X]")
          .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private FlightFiles() {}

  static List<Flight> flights(Path folder) {
    List<Flight> flights = new ArrayList<>();
    try (Table table = open(folder, "flights", CARRIER, FLIGHT, ORIGIN, HOUR)) {
      while (table.nextRow()) {
        flights.add(
            new Flight(table.text(CARRIER), table.integer(FLIGHT), origin(table), hour(table)));
      }
    }
    return flights;
  }

  /** Each airport's reports, in the order of time. */
  static Collection<List<Weather>> weatherByAirport(Path folder) {
    Map<String, List<Weather>> byAirport = new TreeMap<>();
    try (Table table = open(folder, "weather", ORIGIN, TEMP, HOUR)) {
      while (table.nextRow()) {
        Double temp =
            Set.of("NA", "").contains(table.text(TEMP))
                ? null
                : Double.valueOf(table.decimal(TEMP));
        byAirport
            .computeIfAbsent(origin(table), airport -> new ArrayList<>())
            .add(new Weather(origin(table), temp, hour(table)));
      }
    }
    byAirport
        .values()
        .forEach(reports -> reports.sort(Comparator.comparingLong(report -> report.hour)));
    return byAirport.values();
  }

  private static String origin(Table table) {
    return table.text(ORIGIN).toUpperCase(Locale.ROOT);
  }

  /** In UTC, unless it has an offset. */
  private static long hour(Table table) {
    String text = table.text(HOUR).replace(' ', 'T');
    try {
      return TIME.parse(text, Instant::from).toEpochMilli();
    } catch (DateTimeParseException e) {
      throw table.badCell(HOUR, "a time such as 2013-01-01T11:00:00Z");
    }
  }

  private static Table open(Path folder, String name, String... columns) {
    String expected = "expected a folder with one " + name + "*.csv, plain or .gz";
    List<Path> found = TextFiles.named(folder, name + ".*\\.csv");
    if (found.size() != 1) {
      throw new BadInputException(folder + " has " + found.size() + " such files; " + expected);
    }
    return Table.withHeader(found.get(0), columns);
  }
}
