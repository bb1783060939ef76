package dev.erebus.internal.channel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DirectoryChannelTest {
  @TempDir Path root;
  @TempDir Path outside;

  @Test
  void deletingFollowsNoLinkOutOfTheChannel() throws IOException {
    Path precious = Files.createFile(outside.resolve("precious"));
    Path answers = Files.createDirectories(root.resolve("run/answers"));
    Files.createSymbolicLink(answers.resolve("a"), outside);
    Files.createSymbolicLink(answers.resolve("b"), outside);

    try (Channel channel = new DirectoryChannel(root.toString())) {
      assertThatIOException().isThrownBy(() -> channel.delete("run/answers/a/precious"));
      channel.deleteFolder("run/answers/a");
      channel.deleteFolder("run");
    }
    assertThat(precious).exists();
    assertThat(root).isEmptyDirectory();
  }
}
