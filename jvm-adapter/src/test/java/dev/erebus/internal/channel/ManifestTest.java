package dev.erebus.internal.channel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** The command's tests read the same sample. */
class ManifestTest {
  private static byte[] stored(String key) throws IOException {
    return Files.readAllLines(Path.of("../rust-core/cli/tests/kafka-records-1.txt")).stream()
        .filter(line -> line.startsWith(key + " "))
        .map(line -> HexFormat.ofDelimiter(" ").parseHex(line.substring(key.length() + 1)))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void recordsOfVersion1AreReadAndWritten() throws IOException {
    assertThat(Manifest.inline("{}".getBytes(UTF_8))).isEqualTo(stored("run/run.json"));
    assertThat(Manifest.of(7, stored("run/run.json")).chunks).isZero();

    Manifest chunked = Manifest.of(7, stored("run/graph.json"));
    assertThat(chunked.offset).isEqualTo(258);
    assertThat(chunked.chunkKeys("run/graph.json"))
        .containsExactly("run/graph.json#4#0", "run/graph.json#4#1");
    assertThat(chunked.encode()).isEqualTo(stored("run/graph.json"));
  }

  @Test
  void anyOtherRecordIsNoFile() throws IOException {
    byte[] whole = stored("run/graph.json");
    for (int length = 0; length < whole.length; length++) {
      assertThat(Manifest.of(0, Arrays.copyOf(whole, length))).isNull();
    }
    Arrays.fill(whole, whole[0]);
    assertThat(Manifest.of(0, whole)).isNull();
  }
}
