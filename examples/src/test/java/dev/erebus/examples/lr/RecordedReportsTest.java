package dev.erebus.examples.lr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.erebus.examples.Feeds;
import dev.erebus.examples.common.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecordedReportsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0,5,107,32,1,2,0,10,53320,-1,-1,-1,-1,-1,-1",
        "\ufeff0,5,107,32,1,2,0,10,\"53320\",-1,-1,-1,-1,-1,-1\r\n,,,\r\n",
        "0,5,107,32,1,2,0,10,53320.0,-1,-1,-1,-1,-1,-1\n"
      })
  void readsRowsHoweverTheyWereSaved(String content) throws IOException {
    assertThat(read(content))
        .singleElement()
        .usingRecursiveComparison()
        .isEqualTo(new Report(0, 107, 32, new Place(1, 2, 0, 10, 53320)));
  }

  @Test
  void sortsALogByTimeAndKeepsTiesInOrder() throws IOException {
    String log = logged(400, 1) + logged(250, 2) + logged(400, 3) + logged(900, 4) + logged(750, 5);
    assertThat(read(log)).extracting(report -> report.vid).containsExactly(2, 1, 3, 5, 4);
  }

  @Test
  void refusesARowTooLateToBeSorted() {
    assertThatThrownBy(() -> read(logged(900, 1) + logged(599, 2)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("line 4: time is '599'; expected 600 or later");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "0,1,2 | line 1 is '0,1,2'; expected a row of [type, time",
        "0,5,x,0,0,0,0,0,0,0,0,0,0,0,0 | line 1: vid is 'x'",
        "#N/A,5,1,0,0,0,0,0,0,0,0,0,0,0,0 | starts with a spreadsheet's error",
        "0;5;1;0;0;0;0;0;0;0;0;0;0;0;0 | day], separated by commas",
        "'' | is empty"
      })
  void namesTheFault(String content, String message) {
    assertThatThrownBy(() -> read(content))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  private static String logged(int second, int vid) {
    return "Aug 18, 2022 10:07:25 PM Bolt execute\nINFO: 0,%d,%d,9,0,0,0,0,0,-1,-1,-1,-1,-1,-1\n"
        .formatted(second, vid);
  }

  private List<Report> read(String content) throws IOException {
    return Feeds.readAll(new RecordedReports(Files.writeString(folder.resolve("rows"), content)));
  }
}
