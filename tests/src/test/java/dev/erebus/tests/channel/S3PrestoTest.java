package dev.erebus.tests.channel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class S3PrestoTest extends S3Contract {
  @Override
  Site newSite() throws Exception {
    return Site.onS3("presto", "s3p");
  }

  @Override
  int mostRequestsPerMinute() {
    return 110;
  }

  @Tag("any-flink")
  @Test
  void theCommandSaysWhyItCannotReadAndShowsNoSecret() {
    String location = site.location();
    String nobody = "http://127.0.0.1:" + Ports.free();
    assertThat(failure(location, Map.of())).contains("holds no job");
    assertThat(failure(location, Map.of("AWS_SECRET_ACCESS_KEY", Minio.SECRET + "\r")))
        .contains("holds no job");
    assertThat(failure("s3://absent/erebus", Map.of())).contains("NoSuchBucket");
    assertThat(failure(location, Map.of("AWS_SECRET_ACCESS_KEY", "wrong-4711")))
        .contains("SignatureDoesNotMatch");
    assertThat(failure(location, Map.of("AWS_SESSION_TOKEN", "token-4711"))).contains("Token");
    assertThat(failure(location, Map.of("AWS_ENDPOINT_URL", nobody))).contains("refused");
    assertThat(failure(location, Map.of("AWS_ENDPOINT_URL", nobody.replace("//", "//a:4711x@"))))
        .contains("AWS_ENDPOINT_URL takes")
        .doesNotContain("4711x");
  }

  @Tag("any-flink")
  @Test
  void theCommandLogsInByAProfile() throws IOException {
    Map<String, String> server = Minio.get().environment();
    String config = "[profile lab]\nregion = %s\nendpoint_url = %s\n";
    String keys = "[lab]\naws_access_key_id = %s\naws_secret_access_key = %s\n";
    Path aws = Files.createDirectories(folder.resolve(".aws"));
    Files.writeString(
        aws.resolve("config"),
        config.formatted(server.get("AWS_REGION"), server.get("AWS_ENDPOINT_URL")));
    Files.writeString(
        aws.resolve("credentials"), keys.formatted(server.get("AWS_ACCESS_KEY_ID"), Minio.SECRET));

    Cli cli = new Cli(site.location(), Map.of("HOME", folder.toString(), "AWS_PROFILE", "lab"));
    assertThat(cli.run("text", "jobs").succeeded().out()).contains("No job has written");
  }

  private static String failure(String location, Map<String, String> changes) {
    Map<String, String> environment = new HashMap<>(Minio.get().environment());
    environment.putAll(changes);
    Command.Result result = new Cli(location, environment).run("text", "graph");
    assertThat(result.exit()).isEqualTo(2);
    assertThat(result.err()).doesNotContain("-4711");
    return result.err();
  }
}
