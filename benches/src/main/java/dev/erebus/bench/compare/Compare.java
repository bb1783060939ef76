package dev.erebus.bench.compare;

import static dev.erebus.bench.compare.Commands.require;

import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Html;
import dev.erebus.bench.report.Views;
import dev.erebus.bench.run.Dist;
import dev.erebus.bench.run.Job;
import dev.erebus.bench.run.Json;
import dev.erebus.bench.run.Measure;
import dev.erebus.bench.run.OutputCheck;
import dev.erebus.bench.run.Progress;
import dev.erebus.bench.run.Rounds;
import dev.erebus.bench.run.Timed;
import dev.erebus.bench.run.Timing;
import dev.erebus.bench.stats.Ratio;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The erebus-compare command. */
@Command(
    name = "erebus-compare",
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    description =
        "Measures what Erebus costs a Flink job, by running it in turn without Erebus (NI) and with"
            + " it (EB) on an embedded Flink.%n",
    footer = {
      "%nExample:",
      "  erebus-compare --classpath job.jar --flink 2.3 --ask \"plug = 7\" com.example.Job --input"
          + " data",
      "%nExit status: 0, or 1 if the outputs differ, or 2 after an error."
    })
public final class Compare implements Callable<Integer> {
  private static final String EB = "EB";

  @Option(
      names = {"--classpath", "-cp"},
      paramLabel = "CP",
      description = "The job and its Flink (default: the examples).")
  private String classPath;

  @Option(
      names = "--flink",
      paramLabel = "1.20|2.3",
      description = "Add this Flink, from Erebus's build, to the class path.")
  private String flink;

  @Option(
      names = "--ask",
      paramLabel = "PREDICATE",
      description = "A question that EB evaluates from the first tuple.")
  private String predicate;

  @Option(
      names = "--of",
      paramLabel = "OPERATOR",
      description = "The sink that the question is about, if several fit.")
  private String of;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "An Erebus or Flink setting; may be repeated.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "Pairs of runs (default: ${DEFAULT-VALUE}).")
  private int rounds = 5;

  @Option(
      names = "--warm-up",
      paramLabel = "S",
      description = "Seconds to discard, from the first tuple (default: ${DEFAULT-VALUE}).")
  private double warmUp = 5;

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "Seconds to measure, unless the job ends first (default: ${DEFAULT-VALUE}).")
  private double seconds = 5;

  @Option(
      names = "--control",
      description = "Also compare NI with NI, to show the machine's noise.")
  private boolean hasControl;

  @Option(
      names = "--turns",
      description =
          "Keep a round's JVMs alive together, and let each run for 0.1 s in turn. Far less noisy,"
              + " if copies of the job can coexist.")
  private boolean takesTurns;

  @Option(
      names = "--check-timeout",
      paramLabel = "S",
      description =
          "Seconds that a run of the output check may take; 0 skips it (default:"
              + " ${DEFAULT-VALUE}).")
  private double checkTimeout = 120;

  @Option(
      names = "--heap",
      paramLabel = "SIZE",
      description = "The job's fixed heap (default: ${DEFAULT-VALUE}).")
  private String heap = "1g";

  @Option(
      names = "--jvm-option",
      paramLabel = "OPTION",
      description = "For the job's JVM; may be repeated.")
  private List<String> jvmOptions = new ArrayList<>();

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where compare.json and report.html go (default: ${DEFAULT-VALUE}).")
  private Path out = Path.of("erebus-compare");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Print this text.")
  private boolean wantsHelp;

  @Parameters(index = "0", paramLabel = "MAIN_CLASS", description = "The job's main class.")
  private String mainClass;

  @Parameters(index = "1..*", paramLabel = "ARGUMENT", description = "The job's arguments.")
  private List<String> arguments = new ArrayList<>();

  public static void main(String[] args) {
    System.exit(Commands.of(new Compare()).setStopAtPositional(true).execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    require(rounds >= 1, "--rounds takes 1 or more");
    require(warmUp >= 0 && checkTimeout >= 0, "--warm-up and --check-timeout take 0 or more");
    require(seconds >= 0.5, "--seconds takes 0.5 or more");
    require(heap.matches("\\d+[mMgG]"), "--heap takes a size such as 512m or 2g");
    require(
        !settings.containsKey("erebus.enabled") && !settings.containsKey("erebus.channel"),
        "erebus.enabled and erebus.channel are set for each run, and cannot be given");
    Job job = job();
    Files.createDirectories(out);

    Timing timing = new Timing(warmUp, seconds);
    Map<String, Timed> trials = new LinkedHashMap<>();
    // EB is first, so that a faulty predicate or setting is refused at once.
    trials.put(EB, timing.of(job.withErebus()));
    trials.put(Rounds.NI, timing.of(job.withoutErebus()));
    if (hasControl) {
      trials.put(Rounds.CONTROL, timing.of(job.withoutErebus()));
    }
    Progress progress = new Progress();
    progress.say(
        "%d runs, each of up to %.1f s and Flink's start",
        rounds * trials.size(), warmUp + seconds);
    Rounds measured =
        takesTurns
            ? Rounds.inTurns("timing", trials, rounds, progress)
            : Rounds.run("timing", trials, rounds, progress);

    OutputCheck check = OutputCheck.skipped("--check-timeout is 0");
    if (checkTimeout > 0) {
      progress.say(
          "checking the output: untimed runs to the end, of up to %.0f s each", checkTimeout);
      check = OutputCheck.of(job, checkTimeout);
    }
    report(job, measured, check);
    return check.differs() ? 1 : 0;
  }

  private Job job() throws IOException {
    String jars =
        classPath == null
            ? Dist.examples(flink == null ? "2.3" : flink)
            : classPath + (flink == null ? "" : File.pathSeparator + Dist.embeddedFlink(flink));
    List<String> options = new ArrayList<>(Job.fixedHeap(heap));
    options.addAll(jvmOptions);
    Job job = new Job(jars, options, mainClass, arguments, settings);
    job = of == null ? job : job.with("erebus.ask-of", of);
    return predicate == null ? job : job.with("erebus.ask", predicate);
  }

  private void report(Job job, Rounds measured, OutputCheck check) throws IOException {
    Figure figure =
        Figure.titled((mainClass + " " + String.join(" ", arguments)).strip(), headline(measured));
    figure.notes().addAll(check.findings());
    job.settings().forEach((key, value) -> figure.notes().add(key + " = " + value));
    figure
        .notes()
        .add(
            "Rounds: "
                + rounds
                + ", of up to "
                + seconds
                + " s after "
                + warmUp
                + " s of warm-up. "
                + Views.machine()
                + ".");
    Views.addComparison(figure, "Job", measured);
    figure
        .plots()
        .addAll(
            List.of(
                Views.ratios(measured),
                Views.throughputOverTime(measured),
                Views.coresOverTime(measured),
                Views.memoryOverTime(measured)));

    Map<String, Object> json = new LinkedHashMap<>();
    json.put("ratios", measured.ratios());
    json.put("output", check);
    json.put("job", job);
    json.put("timing", new Timing(warmUp, seconds));
    json.put("machine", Views.machine());
    json.put("runs", measured.runs());
    Json.MAPPER.writeValue(out.resolve("compare.json").toFile(), json);
    Files.writeString(
        out.resolve("report.html"), Html.page("What Erebus costs this job", List.of(figure)));
    System.out.println("\n" + figure.markdown());
    System.out.println(
        "Wrote " + out.resolve("report.html") + " and " + out.resolve("compare.json"));
  }

  private static String headline(Rounds measured) {
    Ratio ratio = measured.ratio(EB, Rounds.NI, Measure.THROUGHPUT);
    String certainty =
        Double.isNaN(ratio.low())
            ? "One round gives no interval."
            : ratio.low() <= 1 && ratio.high() >= 1
                ? "The difference is within the noise."
                : "The difference is beyond the noise.";
    return String.format(
        Locale.ROOT,
        "With Erebus, the job has %.1f%% of its throughput. %s It takes %.2f times the CPU per"
            + " tuple.",
        100 * ratio.value(),
        certainty,
        measured.ratio(EB, Rounds.NI, Measure.CPU_NS_PER_TUPLE).value());
  }
}
