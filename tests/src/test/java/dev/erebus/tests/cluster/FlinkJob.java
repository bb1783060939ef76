package dev.erebus.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** A job on a standalone cluster, as Flink sees it. Closing it cancels it if it still runs. */
final class FlinkJob implements AutoCloseable {
  private static final Set<String> ENDED = Set.of("FINISHED", "CANCELED", "FAILED");

  private final Rest rest;
  private final String path;

  FlinkJob(Rest rest, String id) {
    this.rest = rest;
    path = "/jobs/" + id;
  }

  /** Waits until each vertex has this many tasks, all running. */
  void awaitTasks(int parallelism) {
    await(
        "its tasks run",
        job ->
            job.has("vertices")
                && job.get("vertices").findValues("RUNNING").stream()
                    .allMatch(count -> count.asInt() == parallelism)
                && state(job).equals("RUNNING"));
  }

  void awaitFinish() {
    await("it finishes", job -> state(job).equals("FINISHED"));
  }

  void awaitRestore() {
    Patiently.await(
        "it is restored", this::checkpoints, all -> all.at("/latest/restored").isObject());
  }

  void checkpoint() {
    complete("/checkpoints", "/checkpoints/", Map.of());
  }

  /** Flink's statistics of the checkpoints that were taken and restored. */
  JsonNode checkpoints() {
    return rest.get(path + "/checkpoints");
  }

  /** Returns the setting that starts another job from the savepoint. */
  Map<String, String> stopWithSavepoint(Path folder) {
    Map<String, Object> request = Map.of("targetDirectory", folder.toUri().toString());
    String location = complete("/stop", "/savepoints/", request).required("location").asText();
    awaitFinish();
    return Map.of("execution.state-recovery.path", location);
  }

  /** In place, which takes the adaptive scheduler. */
  void rescale(int parallelism) {
    Map<String, Object> bounds = Map.of("lowerBound", parallelism, "upperBound", parallelism);
    Map<String, Object> request = new HashMap<>();
    for (JsonNode vertex : rest.get(path).required("vertices")) {
      request.put(vertex.required("id").asText(), Map.of("parallelism", bounds));
    }
    rest.send("PUT", path + "/resource-requirements", request);
    awaitTasks(parallelism);
  }

  private JsonNode complete(String trigger, String status, Map<String, Object> request) {
    String id = rest.send("POST", path + trigger, request).required("request-id").asText();
    JsonNode outcome =
        Patiently.await(
                trigger + " completes",
                () -> rest.get(path + status + id),
                reply -> reply.at("/status/id").asText().equals("COMPLETED"))
            .required("operation");
    assertThat(outcome.has("failure-cause")).as("%s", outcome).isFalse();
    return outcome;
  }

  private void await(String what, Predicate<JsonNode> isAccepted) {
    JsonNode last =
        Patiently.await(
            what, () -> rest.get(path), isAccepted.or(job -> ENDED.contains(state(job))));
    assertThat(isAccepted.test(last))
        .as(() -> "The job is " + state(last) + ": " + rest.get(path + "/exceptions"))
        .isTrue();
  }

  private static String state(JsonNode job) {
    return job.path("state").asText();
  }

  @Override
  public void close() {
    if (!ENDED.contains(state(rest.get(path)))) {
      rest.cancel(path);
      await("it is cancelled", job -> ENDED.contains(state(job)));
    }
  }
}
