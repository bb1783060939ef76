package dev.erebus.examples.car;

/** All that the car's sensors saw at one moment. */
public final class Sweep {
  /** How far, in metres, each camera sees past the car's axis. */
  private static final double OVERLAP = 1;

  public Sighting[] lidar;
  public Sighting[] left;
  public Sighting[] right;

  public Sweep() {}

  /** Derives the cameras' views, which the annotations lack, from the side that an object is on. */
  Sweep(Sighting[] lidar) {
    this.lidar = lidar;
    this.left = view(Sensor.LEFT, 1);
    this.right = view(Sensor.RIGHT, -1);
  }

  private Sighting[] view(Sensor camera, int side) {
    int count = 0;
    for (Sighting seen : lidar) {
      count += side * seen.y > -OVERLAP ? 1 : 0;
    }
    Sighting[] view = new Sighting[count];
    int next = 0;
    for (Sighting seen : lidar) {
      if (side * seen.y > -OVERLAP) {
        view[next++] = new Sighting(camera, seen.key, seen.label, seen.x, seen.y, seen.z);
      }
    }
    return view;
  }
}
