package dev.erebus.bench.run;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What to start in a fresh JVM. The settings override those that the job makes. */
public record Job(
    String classPath,
    List<String> jvmOptions,
    String mainClass,
    List<String> arguments,
    Map<String, String> settings) {
  private static final String ENABLED = "erebus.enabled";

  /** A fixed heap, so that neither its growth nor its layout differs between runs. */
  public static List<String> fixedHeap(String size) {
    return List.of(
        "-Xms" + size, "-Xmx" + size, "-XX:+UseParallelGC", "-XX:-UseAdaptiveSizePolicy");
  }

  public Job with(String key, String value) {
    Map<String, String> changed = new TreeMap<>(settings);
    changed.put(key, value);
    return new Job(classPath, jvmOptions, mainClass, arguments, changed);
  }

  public Job withArguments(Object... more) {
    List<String> all =
        Stream.concat(arguments.stream(), Stream.of(more).map(String::valueOf)).toList();
    return new Job(classPath, jvmOptions, mainClass, all, settings);
  }

  public Job withJvmOption(String option) {
    List<String> all = Stream.concat(jvmOptions.stream(), Stream.of(option)).toList();
    return new Job(classPath, all, mainClass, arguments, settings);
  }

  /** NI: the job, not instrumented. */
  public Job withoutErebus() {
    return with(ENABLED, "false");
  }

  /** EB. */
  public Job withErebus() {
    return with(ENABLED, "true");
  }

  boolean hasErebus() {
    return !"false".equals(settings.get(ENABLED));
  }
}
