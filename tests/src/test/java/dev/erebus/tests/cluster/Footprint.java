package dev.erebus.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a process holds after a full collection, by jcmd and Linux's /proc.
 *
 * @param threads their names
 * @param loaders how many of jobs' class loaders are alive
 * @param libraries how many copies of the native library are mapped
 * @param files the names in its temporary folder
 */
record Footprint(
    List<String> threads, long loaders, long libraries, List<String> files, long residentBytes) {
  /**
   * Leaves out the loaders that only a pooled thread holds. {@code agent} is {@link PoolsAgent}'s
   * jar.
   */
  static Footprint withoutPools(Daemon daemon, Path agent) {
    assertThat(jcmd(daemon, "JVMTI.agent_load " + agent)).contains("return code: 0");
    return of(daemon);
  }

  static Footprint of(Daemon daemon) {
    // A loader that the first collection finds unreachable has its library unloaded afterwards.
    String output =
        jcmd(daemon, "GC.run", "GC.run", "System.trim_native_heap", "VM.classloader_stats");
    Path proc = Path.of("/proc", "" + daemon.pid());
    return new Footprint(
        threads(proc),
        output.lines().filter(line -> line.endsWith("util.ChildFirstClassLoader")).count(),
        lines(proc.resolve("maps"))
            .filter(line -> line.contains("liberebus"))
            .map(line -> line.substring(line.indexOf('/')))
            .distinct()
            .count(),
        List.of(daemon.temporary.toFile().list()),
        residentBytes(proc));
  }

  @Override
  public String toString() {
    return "%d threads, %d loaders, %d libraries, %d files, %d MB"
        .formatted(threads.size(), loaders, libraries, files.size(), residentBytes >> 20);
  }

  private static String jcmd(Daemon daemon, String... commands) {
    String jcmd = Command.JDK.resolve("bin/jcmd").toString();
    String script = String.join("\n", commands);
    Command.Result result =
        Command.run(jcmd, "-J-XX:TieredStopAtLevel=1", "" + daemon.pid(), script);
    assertThat(result.exit()).as("%s", result).isZero();
    return result.out();
  }

  private static long residentBytes(Path proc) {
    return lines(proc.resolve("status"))
        .filter(line -> line.startsWith("RssAnon:"))
        .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }

  /** A thread that ends meanwhile is left out. */
  private static List<String> threads(Path proc) {
    return Stream.of(proc.resolve("task").toFile().listFiles())
        .flatMap(
            task -> {
              try {
                return Files.readAllLines(task.toPath().resolve("comm")).stream();
              } catch (IOException e) {
                return Stream.empty();
              }
            })
        .sorted()
        .toList();
  }

  private static Stream<String> lines(Path file) {
    return Await.unchecked(() -> Files.readAllLines(file)).stream();
  }
}
