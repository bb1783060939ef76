package dev.erebus.bench.suite;

import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Views;
import dev.erebus.bench.run.Job;
import dev.erebus.bench.run.Timed;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A job that only parses JSON, and whose sink takes it as a JsonNode or as a Map. */
final class JsonSection implements Section {
  private static final List<String> FORMS = List.of("node", "map");

  @Override
  public double expectedSeconds(Suite suite) {
    return suite.secondsFor(2 * FORMS.size() * suite.rounds());
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    Figure figure =
        Figure.titled(
            "A sink of parsed JSON",
            suite.method(),
            "Orders of some 500 bytes, with object reuse.");
    for (String form : FORMS) {
      Job job = suite.examples().json(form, Examples.ENDLESS_TUPLES);
      Map<String, Timed> trials = suite.trialsAgainst(job);
      trials.put("EB", suite.timing().of(job));
      Views.addComparison(figure, form, suite.measure("JSON as a " + form, trials));
    }
    suite.results().save("6-json", figure);
  }
}
