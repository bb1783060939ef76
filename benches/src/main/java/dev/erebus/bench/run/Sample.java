package dev.erebus.bench.run;

/** A JVM's totals at a time, in seconds since the epoch. */
public record Sample(double time, long tuples, long cpuNanos, long peakResidentBytes) {
  static Sample parse(String line) {
    String[] words = line.split(" ");
    return new Sample(
        Long.parseLong(words[0]) / 1e6,
        Long.parseLong(words[1]),
        Long.parseLong(words[2]),
        Long.parseLong(words[3]));
  }
}
