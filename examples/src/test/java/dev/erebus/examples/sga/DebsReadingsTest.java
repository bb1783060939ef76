package dev.erebus.examples.sga;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.erebus.examples.Feeds;
import dev.erebus.examples.common.BadInputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DebsReadingsTest {
  private static final String CLEAN = "1,60,2.5,0,3,4,5\n2,61,7.25,1,3,4,5\n";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        CLEAN,
        "1.0,60.0,2.5,0.0,3.0,4.0,5.0\n2.0,61.0,7.25,1.0,3.0,4.0,5.0\n",
        "60 2.5     0    3     4     5\n  61 7.25     1    3     4     5 \n",
        "\uFEFF1,60,2.5,0,3,4,5\r\n\r\n2,61,7.25,1,3,4,5",
        "\n# exported\n60\t2.5\t0\t3\t4\t5\n \n61\t7.25\t1\t3\t4\t5\n",
        "\"1\",\"60\",\"2.5\",\"0\",\"3\",\"4\",\"5\",\n2, 61.0, 7.25, 1, 3, 4, 5,\n"
      })
  void readsFilesAsPeopleSaveThem(String text) throws IOException {
    assertReadsAsClean(text.getBytes(UTF_8));
  }

  @Test
  void readsGzipAndUtf16() throws IOException {
    assertThat(readNamedGz(gzip("\uFEFF" + CLEAN)))
        .usingRecursiveComparison()
        .isEqualTo(read(CLEAN.getBytes(UTF_8)));
    assertReadsAsClean(("\uFEFF" + CLEAN).getBytes(UTF_16LE));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          3,62,watts,1,3,4,5       | line 4: value is 'watts'; expected a number
          3,62,NaN,1,3,4,5         | line 4: value is 'NaN'
          3,62,1,2,3,4,5           | line 4: property is '2'; expected 0 or 1
          3,62,1,1,3,4             | line 4: house_id is missing; expected 7 cells
          3,62,1,5,1,3,4,5         | line 4: found 8 cells; expected 7
          3,59,1,1,3,4,5           | line 4: timestamp is '59'; expected 61 or later
          3,1377986401000,1,1,3,4,5 | expected whole seconds since 1970
          3,"62"x,1,1,3,4,5        | the row after line 3: bad quoting
          """)
  void namesTheFileAndLineOfAMalformedRow(String row, String message) {
    assertThatThrownBy(() -> read(("\n" + CLEAN + row).getBytes(UTF_8)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("plugs.txt", message);
  }

  @Test
  void refusesAHeader() {
    assertThatThrownBy(() -> read(("a,b,c,d,e,f,g\n" + CLEAN).getBytes(UTF_8)))
        .hasMessageContaining("line 1: timestamp is 'b'; expected whole seconds");
  }

  @Test
  void refusesGzipUnderAnotherName() {
    assertThatThrownBy(() -> read(gzip(CLEAN)))
        .hasMessageContaining("is not text; a gzip file's name must end in .gz");
  }

  @Test
  void refusesEmptyAndTruncatedFiles() throws IOException {
    byte[] whole = gzip(CLEAN);
    assertThatThrownBy(() -> read(new byte[0])).hasMessageContaining("plugs.txt is empty");
    assertThatThrownBy(() -> readNamedGz(Arrays.copyOf(whole, whole.length - 12)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("cannot read");
  }

  private void assertReadsAsClean(byte[] content) throws IOException {
    assertThat(read(content))
        .usingRecursiveFieldByFieldElementComparator()
        .containsExactly(
            new Reading(60_000, 2.5, false, 3, 4, 5), new Reading(61_000, 7.25, true, 3, 4, 5));
  }

  private List<Reading> read(byte[] content) throws IOException {
    return Feeds.readAll(new DebsReadings(Files.write(folder.resolve("plugs.txt"), content)));
  }

  private List<Reading> readNamedGz(byte[] content) throws IOException {
    return Feeds.readAll(new DebsReadings(Files.write(folder.resolve("plugs.gz"), content)));
  }

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream zipped = new GZIPOutputStream(bytes)) {
      zipped.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }
}
