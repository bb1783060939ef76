package dev.erebus.bench.run;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where {@code make dist} put things. */
public final class Dist {
  private static final Path FOLDER =
      Path.of(System.getProperty("compare.dist", "dist")).toAbsolutePath();

  public static final Path CHECKOUT = FOLDER.getParent();
  public static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");
  public static final Path FLINK_JVM_OPTIONS = FOLDER.resolve("lib/compare/flink-jvm.options");
  public static final Path COMMAND = FOLDER.resolve("bin/erebus");

  private Dist() {}

  /** The examples on an embedded Flink, as scripts/example runs them. */
  public static String examples(String flink) throws IOException {
    String jar = flink.equals("1.20") ? "erebus-examples-1.20.jar" : "erebus-examples.jar";
    return FOLDER.resolve(jar) + File.pathSeparator + embeddedFlink(flink);
  }

  public static String embeddedFlink(String version) throws IOException {
    Path list = CHECKOUT.resolve("build/classpath/flink-" + version);
    if (!Files.exists(list)) {
      throw new BenchException(
          "there is no embedded Flink "
              + version
              + " beside "
              + FOLDER
              + "; `make dist` prepares 1.20 and 2.3, or put Flink's jars on --classpath");
    }
    return Files.readString(list).strip();
  }

  /** A job's class path, with Erebus and the agent. */
  public static String measured(String classPath) {
    return String.join(
        File.pathSeparator,
        classPath,
        FOLDER.resolve("erebus-flink.jar").toString(),
        FOLDER.resolve("lib/erebus-compare-agent.jar").toString());
  }
}
