package dev.erebus.examples.car;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.erebus.examples.common.BadInputException;
import dev.erebus.examples.source.Cursor;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArgoverseSweepsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "'', is not a whole Feather 2 file",
    "ARROW1 cut short, is not a whole Feather 2 file",
    "ARROW1 damaged ARROW1, is not a whole Feather 2 file (invalid footer length"
  })
  void refusesWhatIsNotFeather(String content, String message) throws IOException {
    Path file = Files.writeString(folder.resolve("annotations.feather"), content);
    assertThatThrownBy(new ArgoverseSweeps(file)::open)
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  /**
   * Two invented rows as pandas 3 saves them, with large strings and in capitals, and as Polars
   * does.
   */
  @ParameterizedTest
  @ValueSource(strings = {"pandas", "polars"})
  void readsAFileThatWasSavedAgain(String library) throws URISyntaxException {
    Cursor<Sweep> sweeps = saved(library).open();
    assertThat(sweeps.next().lidar)
        .extracting(s -> s.key + " " + s.label + " " + s.x + " " + s.y + " " + s.z)
        .containsExactly("a BICYCLE 1.0 3.0 5.0", "bb VEHICLE 2.0 4.0 6.0");
    assertThat(sweeps.next()).isNull();
  }

  @ParameterizedTest
  @CsvSource({"zstd, is compressed with ZSTD", "empty, has no rows"})
  void namesWhatItCannotUse(String name, String message) throws URISyntaxException {
    assertThatThrownBy(saved(name)::open)
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  private ArgoverseSweeps saved(String name) throws URISyntaxException {
    return new ArgoverseSweeps(Path.of(getClass().getResource(name + ".feather").toURI()));
  }

  @Test
  void showsAnObjectNearTheAxisToBothCameras() {
    Sweep sweep =
        new Sweep(
            Stream.of(5.0, 0.5, -5.0)
                .map(y -> new Sighting(Sensor.LIDAR, "k", "DOG", 0, y, 0))
                .toArray(Sighting[]::new));
    assertThat(sweep.left)
        .extracting(s -> s.sensor + " " + s.y)
        .containsExactly("LEFT 5.0", "LEFT 0.5");
    assertThat(sweep.right)
        .extracting(s -> s.sensor + " " + s.y)
        .containsExactly("RIGHT 0.5", "RIGHT -5.0");
  }
}
