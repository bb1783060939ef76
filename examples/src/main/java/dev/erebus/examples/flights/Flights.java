package dev.erebus.examples.flights;

import dev.erebus.Erebus;
import dev.erebus.examples.common.SmallJob;
import dev.erebus.examples.source.Partitions;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Joins New York's departures of 2013 with the weather at their airport in their scheduled hour.
 */
@Command(name = "flights", description = "joins flights with the weather")
public final class Flights extends SmallJob {
  /** The file is in the order of actual departures, day by day. */
  private static final Duration DISORDER = Duration.ofDays(2);

  @Option(
      names = "--input",
      required = true,
      paramLabel = "FOLDER",
      description = "the flights and weather files of nycflights13")
  private Path input;

  private Flights() {}

  public static void main(String[] args) throws Exception {
    new Flights().runAsMain(args);
  }

  @Override
  protected String jobName() {
    return "flights";
  }

  @Override
  protected List<String> addOperators(StreamExecutionEnvironment env) {
    build(env, input);
    return List.of("TRUE");
  }

  public static void build(StreamExecutionEnvironment env, Path folder) {
    Erebus.attach(env);
    DataStream<Flight> flights =
        env.fromSource(
            Partitions.ending(List.of(FlightFiles.flights(folder))),
            WatermarkStrategy.<Flight>forBoundedOutOfOrderness(DISORDER)
                .withTimestampAssigner((flight, unused) -> flight.hour),
            "Flights",
            TypeInformation.of(Flight.class));
    DataStream<Weather> weather =
        env.fromSource(
            Partitions.ending(FlightFiles.weatherByAirport(folder)),
            WatermarkStrategy.<Weather>forMonotonousTimestamps()
                .withTimestampAssigner((report, unused) -> report.hour),
            "Weather",
            TypeInformation.of(Weather.class));
    DataStream<Departure> departures =
        flights
            .join(weather)
            .where(flight -> flight.origin)
            .equalTo(report -> report.origin)
            .window(TumblingEventTimeWindows.of(Duration.ofHours(1)))
            .apply(Flights::depart, TypeInformation.of(Departure.class));
    departures.getTransformation().setName("Join");
    departures.sinkTo(new DiscardingSink<>()).name("Out");
  }

  private static Departure depart(Flight flight, Weather weather) {
    return new Departure(flight.carrier, flight.flight, flight.origin, weather.temp);
  }

  public static final class Flight implements Serializable {
    private static final long serialVersionUID = 1L;

    public String carrier;
    public int flight;
    public String origin;
    public long hour;

    public Flight() {}

    Flight(String carrier, int flight, String origin, long hour) {
      this.carrier = carrier;
      this.flight = flight;
      this.origin = origin;
      this.hour = hour;
    }
  }

  public static final class Weather implements Serializable {
    private static final long serialVersionUID = 1L;

    public String origin;
    public Double temp;
    public long hour;

    public Weather() {}

    Weather(String origin, Double temp, long hour) {
      this.origin = origin;
      this.temp = temp;
      this.hour = hour;
    }
  }

  public static final class Departure {
    public String carrier;
    public int flight;
    public String origin;
    public Double temp;

    public Departure() {}

    Departure(String carrier, int flight, String origin, Double temp) {
      this.carrier = carrier;
      this.flight = flight;
      this.origin = origin;
      this.temp = temp;
    }
  }
}
