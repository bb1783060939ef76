package dev.erebus.bench.suite;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Table;
import dev.erebus.bench.run.Dist;
import dev.erebus.bench.run.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Figure 11 in the engine alone. */
final class CriterionSection implements Section {
  @Override
  public double expectedSeconds(Suite suite) {
    return 90;
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    long startedAt = System.currentTimeMillis();
    Tools.run("cargo", "bench", "--locked", "-p", "erebus-engine");
    Path target = Dist.CHECKOUT.resolve(System.getenv().getOrDefault("CARGO_TARGET_DIR", "target"));
    Table table =
        Table.headed("case", "ns/iteration", "elements/iteration", "ns/element", "95% from", "to");
    try (Stream<Path> files = Files.walk(target.resolve("criterion"))) {
      for (Path file :
          files
              .filter(
                  path ->
                      path.endsWith("new/estimates.json")
                          && path.toFile().lastModified() >= startedAt)
              .sorted()
              .toList()) {
        JsonNode mean = Json.MAPPER.readTree(file.toFile()).required("mean");
        JsonNode benchmark = Json.MAPPER.readTree(file.resolveSibling("benchmark.json").toFile());
        double elements = benchmark.at("/throughput/Elements").asDouble(1);
        double nanos = mean.path("point_estimate").asDouble();
        table.add(
            benchmark.path("full_id").asText(),
            nanos,
            elements,
            nanos / elements,
            mean.at("/confidence_interval/lower_bound").asDouble() / elements,
            mean.at("/confidence_interval/upper_bound").asDouble() / elements);
      }
    }
    Figure figure = Figure.titled("Evaluation in the engine (Figure 11)");
    figure.tables().add(table);
    suite.results().save("9-micro-2-criterion", figure);
  }
}
