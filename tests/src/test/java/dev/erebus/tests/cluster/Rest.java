package dev.erebus.tests.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Command;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Flink's REST interface on a port of this machine. */
record Rest(int port) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient CLIENT =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  /** For polling: while the JobManager is away, this gives the failure as text. */
  JsonNode get(String path) {
    return Await.unchecked(
        () -> {
          try {
            return Command.parse(exchange(request(path)).body());
          } catch (IOException e) {
            return TextNode.valueOf(e.toString());
          }
        });
  }

  JsonNode send(String method, String path, Object body) {
    String json = JSON.valueToTree(body).toString();
    return succeed(request(path).method(method, BodyPublishers.ofString(json)));
  }

  /** Flink refuses with 409 if the job has just ended by itself, which is as good. */
  void cancel(String job) {
    HttpRequest.Builder request = request(job).method("PATCH", BodyPublishers.ofString("{}"));
    HttpResponse<String> response = Await.unchecked(() -> exchange(request));
    assertThat(response.statusCode()).as(response.body()).isIn(202, 409);
  }

  /** Returns the jar's id. */
  String upload(Path jar) {
    String head =
        "--cut\r\nContent-Disposition: form-data; name=\"jarfile\"; filename=\"job.jar\"\r\n\r\n";
    List<byte[]> form =
        List.of(
            head.getBytes(UTF_8),
            Await.unchecked(() -> Files.readAllBytes(jar)),
            "\r\n--cut--\r\n".getBytes(UTF_8));
    JsonNode reply =
        succeed(
            request("/jars/upload")
                .header("Content-Type", "multipart/form-data; boundary=cut")
                .POST(BodyPublishers.ofByteArrays(form)));
    return Path.of(reply.required("filename").asText()).getFileName().toString();
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://" + Standalone.LOOPBACK + ":" + port + path))
        .timeout(Duration.ofMinutes(3));
  }

  private static JsonNode succeed(HttpRequest.Builder request) {
    HttpResponse<String> response = Await.unchecked(() -> exchange(request));
    assertThat(response.statusCode()).as(response.body()).isBetween(200, 299);
    return Command.parse(response.body());
  }

  private static HttpResponse<String> exchange(HttpRequest.Builder request)
      throws IOException, InterruptedException {
    return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }
}
