package dev.erebus.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.bench.run.Json;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompareTest {
  @Test
  void measuresAnyJobAndJudgesEachSink(@TempDir Path out) throws Exception {
    Path classes =
        Path.of(TellingJob.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Process compare =
        new ProcessBuilder(
                System.getProperty("compare.dist") + "/bin/erebus-compare",
                "--classpath=" + classes,
                "--flink=1.20",
                "--rounds=1",
                "--turns",
                "--warm-up=0",
                "--jvm-option=-XX:TieredStopAtLevel=1",
                "--out=" + out,
                TellingJob.class.getName())
            .redirectErrorStream(true)
            .start();
    String printed = new String(compare.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

    assertThat(printed)
        .contains("Same output at <steady>: 400 tuples", "DIFFERENT output at telling");
    assertThat(compare.waitFor()).isEqualTo(1);
    JsonNode json = Json.MAPPER.readTree(out.resolve("compare.json").toFile());
    assertThat(json.at("/output/sinks/telling").asText()).isEqualTo("different");
    assertThat(json.at("/ratios/EB/throughput/value").asDouble()).isPositive();
    assertThat(json.at("/runs/EB/0/measures/interception_rate").asDouble()).isPositive();
    assertThat(out.resolve("report.html"))
        .content()
        .contains("data-chart=", "Against NI, with 95% intervals", "echarts.init", "&lt;steady&gt;")
        .doesNotContain("<steady>");
  }
}
