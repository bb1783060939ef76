package dev.erebus.tests.cluster;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Command;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One JVM of a Flink distribution, with a log and a temporary folder of its own. */
final class Daemon {
  final String name;
  final Path temporary;
  private final Path log;
  private final Process process;
  private final Thread reaper;

  Daemon(Path home, String name, String main, List<String> arguments) {
    this.name = name;
    log = home.resolve(name + ".log");
    temporary = Await.unchecked(() -> Files.createDirectories(home.resolve("tmp").resolve(name)));
    List<String> words =
        new ArrayList<>(
            List.of(
                Command.JDK.resolve("bin/java").toString(),
                "@" + System.getProperty("test.jvm.options"),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                // So that the heap does not count as growth, nor a cache as a leak.
                "-Xms256m",
                "-Xmx256m",
                "-XX:+AlwaysPreTouch",
                "-XX:SoftRefLRUPolicyMSPerMB=0",
                // Flink's setting for this does not reach it, and 10 s is too little under load.
                "-Dpekko.remote.classic.startup-timeout=120s",
                "-Djava.io.tmpdir=" + temporary,
                "-Dlog4j.configurationFile=conf/log4j.properties",
                "-cp",
                "lib/*",
                main));
    words.addAll(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(words)
            .directory(home.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().put("FLINK_CONF_DIR", home.resolve("conf").toString());
    builder.environment().put("FLINK_LIB_DIR", home.resolve("lib").toString());
    // With an arena for each thread, glibc keeps freed memory that would look like a leak.
    builder.environment().put("MALLOC_ARENA_MAX", "1");
    process = Await.unchecked(builder::start);
    reaper = new Thread(process::destroyForcibly);
    Runtime.getRuntime().addShutdownHook(reaper);
  }

  long pid() {
    return process.pid();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  String log() {
    return Await.unchecked(() -> Files.readString(log));
  }

  String lastWords() {
    String all = log();
    return log + " ends with:\n" + all.substring(Math.max(0, all.length() - 8000));
  }

  int awaitExit() {
    Patiently.await(name + " exits", process::isAlive, isAlive -> !isAlive);
    Runtime.getRuntime().removeShutdownHook(reaper);
    return process.exitValue();
  }

  /** As by kill -9. */
  void kill() {
    process.destroyForcibly();
    awaitExit();
  }
}
