package dev.erebus.bench.run;

import java.util.ArrayList;
import java.util.List;

/** When a JVM stood still, and the clock that leaves those times out. */
public final class Pauses {
  private record Pause(double from, double to) {}

  private final List<Pause> pauses = new ArrayList<>();

  public void begin(double time) {
    pauses.add(new Pause(time, Double.POSITIVE_INFINITY));
  }

  public void end(double time) {
    pauses.add(new Pause(pauses.remove(pauses.size() - 1).from(), time));
  }

  public double without(double time) {
    double paused = 0;
    for (Pause pause : pauses) {
      paused += Math.max(0, Math.min(time, pause.to()) - pause.from());
    }
    return time - paused;
  }
}
