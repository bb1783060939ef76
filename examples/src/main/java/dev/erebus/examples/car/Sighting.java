package dev.erebus.examples.car;

/** An object as one sensor saw it: x metres ahead of the car, y to its left and z above it. */
public final class Sighting {
  static final String BICYCLE = "BICYCLE";
  static final String PEDESTRIAN = "PEDESTRIAN";
  static final String VEHICLE = "VEHICLE";

  public Sensor sensor;

  /** The same for one object in every sweep. */
  public String key;

  public String label;
  public double x;
  public double y;
  public double z;

  public Sighting() {}

  public Sighting(Sensor sensor, String key, String label, double x, double y, double z) {
    this.sensor = sensor;
    this.key = key;
    this.label = label;
    this.x = x;
    this.y = y;
    this.z = z;
  }
}
