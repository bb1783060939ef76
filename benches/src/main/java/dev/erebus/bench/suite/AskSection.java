package dev.erebus.bench.suite;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Table;
import dev.erebus.bench.run.Channel;
import dev.erebus.bench.run.JobProcess;
import java.io.IOException;
import org.apache.commons.math3.stat.StatUtils;

/** The wall time of a plain question to a job at full speed, which has begun to archive. */
final class AskSection implements Section {
  private static final int QUESTIONS = 5;

  @Override
  public double expectedSeconds(Suite suite) {
    return suite.secondsFor(3 * suite.queries().size());
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    Figure figure =
        Figure.titled(
            "erebus ask on a running job",
            "P1, asked " + QUESTIONS + " times once the job has begun to archive.");
    Table table =
        Table.headed(
            "query",
            "tuples recorded",
            "bytes archived",
            "median, s",
            "slowest, s",
            "explanations",
            "verdict");
    for (Query query : suite.queries()) {
      suite.progress().say("%s: filling history, then asking", query);
      String predicate = suite.firstPredicate(query);
      try (JobProcess process = JobProcess.timed(suite.examples().endless(query))) {
        process.awaitFirstTuple();
        Suite.awaitFullHistory(process);
        JsonNode status = process.channel().status();
        JsonNode answer = null;
        double[] seconds = new double[QUESTIONS];
        for (int question = 0; question < QUESTIONS; question++) {
          long start = System.nanoTime();
          answer = process.channel().erebus("ask", predicate);
          seconds[question] = (System.nanoTime() - start) / 1e9;
        }
        table.add(
            query,
            status.path("recorded").asLong(),
            status.path("archive_bytes").asLong(),
            StatUtils.percentile(seconds, 50),
            StatUtils.max(seconds),
            Channel.total(answer, "count"),
            answer.path("verdict").asText());
        figure.data().put(query.name(), seconds);
      }
    }
    figure.tables().add(table);
    suite.results().save("4-ask", figure);
  }
}
