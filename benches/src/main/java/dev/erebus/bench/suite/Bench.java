package dev.erebus.bench.suite;

import static dev.erebus.bench.compare.Commands.require;

import dev.erebus.bench.compare.Commands;
import dev.erebus.bench.run.BenchException;
import dev.erebus.bench.run.Dist;
import dev.erebus.bench.run.Progress;
import dev.erebus.bench.run.Timing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The benchmark suite's command line. */
@Command(
    name = "benches/run",
    sortOptions = false,
    usageHelpWidth = 100,
    description = "Runs the benchmarks; see benches/README.md.")
public final class Bench implements Callable<Integer> {
  private static final List<String> PREDICATES = List.of(Suite.NO_PREDICATE, "F", "P1", "P2", "T");
  private static final List<String> REUSE = List.of("off", "on");
  private static final Map<String, List<Section>> SECTIONS =
      Map.ofEntries(
          Map.entry("quick", List.of(new QuickSection())),
          Map.entry("queries", List.of(new QueriesSection())),
          Map.entry("provenance", List.of(new ProvenanceSection())),
          Map.entry("latency", List.of(new LatencySection())),
          Map.entry("time", List.of(new TimeSection())),
          Map.entry("ask", List.of(new AskSection())),
          Map.entry("syn", List.of(new SynSection())),
          Map.entry("history", List.of(new HistorySection())),
          Map.entry("storage", List.of(new StorageSection())),
          Map.entry("json", List.of(new JsonSection())),
          Map.entry("patterns", List.of(new PatternSection())),
          Map.entry("sql", List.of(new SqlSection())),
          Map.entry("tracing", List.of(new TracingSection())),
          Map.entry("parallelism", List.of(new ParallelismSection())),
          Map.entry("scaling", List.of(new ScalingSection())),
          Map.entry("submission", List.of(new SubmissionSection())),
          Map.entry("idle", List.of(new IdleSection())),
          Map.entry("micro", List.of(new JmhSection(), new CriterionSection())),
          Map.entry("jmh", List.of(new JmhSection())),
          Map.entry("criterion", List.of(new CriterionSection())),
          Map.entry("report", List.of()));

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "SECTION",
      description = "Of ${DEFAULT-VALUE}, or quick, jmh, criterion, report.")
  private List<String> only =
      List.of(
          "queries",
          "provenance",
          "latency",
          "time",
          "ask",
          "syn",
          "history",
          "storage",
          "json",
          "tracing",
          "patterns",
          "sql",
          "parallelism",
          "scaling",
          "submission",
          "idle",
          "micro");

  @Option(
      names = "--query",
      split = ",",
      paramLabel = "QUERY",
      description = "Of ${DEFAULT-VALUE}.")
  private List<Query> queries = Query.REAL;

  @Option(
      names = "--predicate",
      split = ",",
      paramLabel = "NAME",
      description = "Of ${DEFAULT-VALUE}.")
  private List<String> predicates = PREDICATES;

  @Option(names = "--reuse", split = ",", paramLabel = "MODE", description = "Of ${DEFAULT-VALUE}.")
  private List<String> reuse = REUSE;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "Runs of each variant (default 10; quick: 1).")
  private Integer rounds;

  @Option(
      names = "--warm-up",
      paramLabel = "S",
      description = "Seconds to discard (default 14; quick: 12).")
  private Double warmUp;

  @Option(names = "--seconds", paramLabel = "S", description = "Seconds to measure (default 2).")
  private Double seconds;

  @Option(names = "--jvm-option", paramLabel = "OPTION", description = "For the jobs' JVMs.")
  private List<String> jvmOptions = new ArrayList<>();

  @Option(names = "--out", paramLabel = "DIR", description = "Default: build/bench.")
  private Path out = Dist.CHECKOUT.resolve("build/bench");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Print this text.")
  private boolean wantsHelp;

  public static void main(String[] args) {
    System.exit(Commands.of(new Bench()).execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    require(
        SECTIONS.keySet().containsAll(only),
        "--only takes some of " + SECTIONS.keySet().stream().sorted().toList());
    require(Query.REAL.containsAll(queries), "--query takes some of " + Query.REAL);
    require(PREDICATES.containsAll(predicates), "--predicate takes some of " + PREDICATES);
    require(REUSE.containsAll(reuse), "--reuse takes some of " + REUSE);
    Suite suite = suite();
    List<Section> sections = only.stream().flatMap(name -> SECTIONS.get(name).stream()).toList();
    double expected =
        sections.stream().mapToDouble(section -> section.expectedSeconds(suite)).sum();
    suite
        .progress()
        .say("%s: expect about %.0f minutes", String.join(", ", only), Math.ceil(expected / 60));

    // One section's failure should not cost the others their turn.
    List<String> failures = new ArrayList<>();
    for (Section section : sections) {
      try {
        section.run(suite);
      } catch (BenchException e) {
        suite.progress().say("error: %s", e.getMessage());
        failures.add(section.getClass().getSimpleName() + ": " + e.getMessage());
      }
    }
    suite.results().writeReport();
    suite.progress().say("wrote report.html and report.md in %s", out);
    require(failures.isEmpty(), String.join("\n", failures));
    return 0;
  }

  private Suite suite() throws IOException, InterruptedException {
    boolean isQuick = only.equals(List.of("quick"));
    int count = rounds != null ? rounds : isQuick ? 1 : 10;
    Timing timing =
        new Timing(warmUp != null ? warmUp : isQuick ? 12 : 14, seconds != null ? seconds : 2);
    require(
        count >= 1 && timing.warmUp() >= 0 && timing.seconds() >= 0.5,
        "it takes at least 1 round, 0 s of warm-up and 0.5 s");
    Path folder = Files.createDirectories(out.toAbsolutePath());
    Progress progress = new Progress();
    return new Suite(
        Examples.prepare(folder, jvmOptions),
        new Results(folder),
        progress,
        timing,
        count,
        queries,
        predicates,
        reuse);
  }
}
