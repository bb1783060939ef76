package dev.erebus.examples.cases;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** For each route, the drivers of its trips that started after 10:00. */
public final class Taxis {
  /**
   * Jane's one trip from the dock starts at 09:40. So does one of Omar's, which is not asked about.
   */
  public static final List<Car> CARS =
      List.of(
          new Car("John", new Ride("Dock-Park", "10:20", "12:05"), new Ride("Mill-Zoo", "08:15")),
          new Car("Jane", new Ride("Dock-Park", "09:40"), new Ride("Mill-Zoo", "07:30", "16:45")),
          new Car("Omar", new Ride("Dock-Park", "09:40", "14:00")),
          new Car("Vera"));

  private Taxis() {}

  static void build(StreamExecutionEnvironment env) {
    DataStream<Trip> trips =
        NestedCases.source(env, "Cars", CARS, Car.class)
            .flatMap(Taxis::flatten)
            .returns(Trip.class)
            .name("Flatten")
            .filter(trip -> trip.start.compareTo("10:00") > 0)
            .name("AfterTen");
    Shop.print(
        NestedCases.grouped(
            trips, trip -> trip.route, trip -> trip.driver, Route::new, Route.class));
  }

  private static void flatten(Car car, Collector<Trip> out) {
    for (Ride ride : car.rides) {
      for (String start : ride.starts) {
        out.collect(new Trip(car.driver, ride.route, start));
      }
    }
  }

  public static final class Car implements Serializable {
    private static final long serialVersionUID = 1L;

    public String driver;
    public Ride[] rides;

    public Car() {}

    Car(String driver, Ride... rides) {
      this.driver = driver;
      this.rides = rides;
    }
  }

  public static final class Ride implements Serializable {
    private static final long serialVersionUID = 1L;

    public String route;
    public String[] starts;

    public Ride() {}

    Ride(String route, String... starts) {
      this.route = route;
      this.starts = starts;
    }
  }

  public static final class Trip {
    public String driver;
    public String route;
    public String start;

    public Trip() {}

    Trip(String driver, String route, String start) {
      this.driver = driver;
      this.route = route;
      this.start = start;
    }
  }

  public static final class Route {
    public String route;
    public String[] drivers;

    public Route() {}

    Route(String route, String... drivers) {
      this.route = route;
      this.drivers = drivers;
    }

    @Override
    public String toString() {
      return route + ": " + Arrays.toString(drivers);
    }
  }
}
