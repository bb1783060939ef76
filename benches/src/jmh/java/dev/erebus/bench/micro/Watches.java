package dev.erebus.bench.micro;

import dev.erebus.bench.agent.ObservedEnvironment;
import dev.erebus.internal.runtime.Watch;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamNode;

/** Has Erebus plan a job, and takes an operator's watch in place of running it. */
final class Watches {
  private Watches() {}

  static Watch of(
      String operator, Map<String, String> settings, Callable<StreamExecutionEnvironment> job)
      throws Exception {
    List<Watch> found = new ArrayList<>();
    ObservedEnvironment.install(
        settings,
        graph -> {
          graph.getStreamNodes().stream()
              .filter(node -> node.getOperatorName().equals(operator))
              .forEach(node -> collect(node, found));
          throw new CancellationException();
        });
    try {
      job.call().execute();
    } catch (CancellationException planned) {
      return found.get(0);
    }
    throw new IllegalStateException("the job ran");
  }

  /** The watch travels in the operator, so serialising that comes across it. */
  private static void collect(StreamNode node, List<Watch> found) {
    try (ObjectOutputStream search =
        new ObjectOutputStream(OutputStream.nullOutputStream()) {
          {
            enableReplaceObject(true);
          }

          @Override
          protected Object replaceObject(Object object) {
            if (object instanceof Watch watch) {
              found.add(watch);
            }
            return object;
          }
        }) {
      search.writeObject(node.getOperatorFactory());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
