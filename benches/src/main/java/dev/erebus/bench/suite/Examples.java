package dev.erebus.bench.suite;

import dev.erebus.bench.run.Dist;
import dev.erebus.bench.run.Job;
import dev.erebus.bench.run.JobProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The example jobs as the suite runs them: history on, and every explanation written. */
record Examples(String classPath, List<String> jvmOptions) {
  /** More than any run gets through. */
  private static final long ENDLESS_TUPLES = 20_000_000_000L;

  /**
   * On few cores, tiered compilation takes several times longer to reach the final code, and so
   * does a compiler that has to share them evenly with the job.
   */
  private static final List<String> EARLY_JIT =
      List.of(
          "-XX:-TieredCompilation",
          "-XX:CompileThreshold=4000",
          "-XX:CICompilerCount=2",
          "-XX:-UseDynamicNumberOfCompilerThreads",
          "-XX:ThreadPriorityPolicy=1",
          "-XX:JavaPriority5_To_OSPriority=15");

  static Examples prepare(Path folder, List<String> moreJvmOptions)
      throws IOException, InterruptedException {
    List<String> options = new ArrayList<>(Job.fixedHeap("1g"));
    options.addAll(EARLY_JIT);
    options.addAll(moreJvmOptions);
    Examples plain = new Examples(Dist.examples("2.3"), List.copyOf(options));
    options.add("-XX:SharedArchiveFile=" + plain.archiveClasses(folder.resolve("classes.jsa")));
    return new Examples(plain.classPath, options);
  }

  Job of(Query query, long tuples) {
    return new Job(
            classPath, jvmOptions, query.mainClass, List.of(), Map.of("erebus.ask-limit", "all"))
        .withArguments("--output", "none", "--tuples", tuples);
  }

  Job endless(Query query) {
    return of(query, ENDLESS_TUPLES);
  }

  /** Class data sharing shortens Flink's start. The JVM ignores an archive older than a jar. */
  private Path archiveClasses(Path archive) throws IOException, InterruptedException {
    long built = archive.toFile().lastModified();
    if (Stream.of(Dist.measured(classPath).split(File.pathSeparator))
        .anyMatch(jar -> new File(jar).lastModified() >= built)) {
      Files.deleteIfExists(archive);
      Job job = of(Query.SGA, 20_000).withJvmOption("-XX:ArchiveClassesAtExit=" + archive);
      try (JobProcess process = JobProcess.timed(job)) {
        process.awaitEnd(Double.POSITIVE_INFINITY);
      }
    }
    return archive;
  }
}
