package dev.erebus.bench.suite;

import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Html;
import dev.erebus.bench.report.Views;
import dev.erebus.bench.run.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A JSON file per figure, and one report of all that are there. */
record Results(Path folder) {
  /** Replaces the figure of that name. Names sort as figures are to appear. */
  void save(String name, Figure figure) throws IOException {
    figure
        .notes()
        .add(
            "Measured "
                + Instant.now().truncatedTo(ChronoUnit.SECONDS)
                + ": "
                + Views.machine()
                + ".");
    Json.MAPPER.writeValue(figures().resolve(name + ".json").toFile(), figure);
    System.out.println("\n" + figure.markdown());
    writeReport();
  }

  void writeReport() throws IOException {
    List<Figure> all = new ArrayList<>();
    try (Stream<Path> files = Files.list(figures())) {
      for (Path file : files.filter(path -> path.toString().endsWith(".json")).sorted().toList()) {
        all.add(Json.MAPPER.readValue(file.toFile(), Figure.class));
      }
    }
    Files.writeString(folder.resolve("report.html"), Html.page("Erebus benchmarks", all));
    Files.writeString(
        folder.resolve("report.md"),
        all.stream().map(Figure::markdown).collect(Collectors.joining("\n")));
  }

  private Path figures() throws IOException {
    return Files.createDirectories(folder.resolve("figures"));
  }
}
