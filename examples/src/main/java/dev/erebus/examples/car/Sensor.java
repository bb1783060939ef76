package dev.erebus.examples.car;

/** What saw an object: the lidar, or one of two cameras. */
public enum Sensor {
  LIDAR,
  LEFT,
  RIGHT
}
