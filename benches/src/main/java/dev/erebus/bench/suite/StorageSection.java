package dev.erebus.bench.suite;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Table;
import dev.erebus.bench.run.BenchException;
import dev.erebus.bench.run.Channel;
import dev.erebus.bench.run.Dist;
import dev.erebus.bench.run.Job;
import dev.erebus.bench.run.JobProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a tuple takes in the archive, and what it costs to find one among a hundred million. */
final class StorageSection implements Section {
  private static final Path FLIGHTS = Dist.CHECKOUT.resolve("../shared/data/nycflights13");
  private static final double DEFAULT_SIZE = 10L << 30;
  private static final int TUPLES_PER_SECOND = 50_000;
  private static final long HAYSTACK = 100_000_000;
  private static final Pattern PEAK_MEMORY = Pattern.compile("VmHWM:\\s*(\\d+) kB");

  /** The statistics of a stripe can rule out the first, and not the second. */
  private static final List<String> NEEDLES = List.of("id = 76543210", "id + 1 = 76543211");

  @Override
  public double expectedSeconds(Suite suite) {
    return 200;
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    Examples examples = suite.examples();
    Map<String, Job> jobs = new LinkedHashMap<>();
    jobs.put("SGA", examples.of(Query.SGA, 5_000_000));
    jobs.put("LR", examples.of(Query.LR, 5_000_000));
    jobs.put("JSON text", examples.json("text", 200_000));
    jobs.put("JsonNode", examples.json("node", 200_000));
    if (Files.isDirectory(FLIGHTS)) {
      jobs.put("flights", examples.flights(FLIGHTS));
    }
    Table sizes = Table.headed("job", "tuples", "bytes each", "hours in 10 GB at 50,000 a second");
    for (Map.Entry<String, Job> job : jobs.entrySet()) {
      try (JobProcess process = finished(suite, job.getKey(), job.getValue())) {
        addSize(sizes, job.getKey(), process.channel());
      }
    }
    Table searches = Table.headed("question", "seconds", "peak memory, MB");
    Job haystack = examples.of(Query.SYN, HAYSTACK).withArguments("--pruned", 100);
    try (JobProcess process = finished(suite, "SYN", haystack)) {
      addSize(sizes, "SYN", process.channel());
      for (String needle : NEEDLES) {
        addSearch(searches, needle, process.channel());
      }
    }
    Figure figure =
        Figure.titled("The archive", "Whole runs, asked once they have ended. Files are cached.");
    figure.tables().addAll(List.of(sizes, searches));
    suite.results().save("6-storage", figure);
  }

  private static JobProcess finished(Suite suite, String name, Job job)
      throws IOException, InterruptedException {
    suite.progress().say("%s: filling the archive", name);
    JobProcess process = JobProcess.timed(job.with("erebus.overflow", "block"));
    process.awaitEnd(Double.POSITIVE_INFINITY);
    return process;
  }

  private static void addSize(Table table, String name, Channel channel)
      throws IOException, InterruptedException {
    JsonNode status = channel.status();
    double tuples = status.required("recorded").asDouble();
    double each = status.required("archive_bytes").asDouble() / tuples;
    table.add(name, tuples, each, DEFAULT_SIZE / each / TUPLES_PER_SECOND / 3600);
  }

  private static void addSearch(Table table, String predicate, Channel channel)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    Process command =
        new ProcessBuilder(
                Dist.COMMAND.toString(), "ask", predicate, "--channel", "" + channel.folder())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    double peakKilobytes = Double.NaN;
    while (!command.waitFor(5, TimeUnit.MILLISECONDS)) {
      Matcher peak = PEAK_MEMORY.matcher(statusOf(command));
      peakKilobytes = peak.find() ? Long.parseLong(peak.group(1)) : peakKilobytes;
    }
    table.add(predicate, (System.nanoTime() - start) / 1e9, peakKilobytes / 1e3);
    if (Channel.total(channel.erebus("show"), "count") != 1) {
      throw new BenchException(predicate + " did not find its one tuple");
    }
  }

  /** Empty once it has ended, and on any system but Linux. */
  private static String statusOf(Process process) {
    try {
      return Files.readString(Path.of("/proc", "" + process.pid(), "status"));
    } catch (IOException e) {
      return "";
    }
  }
}
