package dev.erebus.tests.channel;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Test;

/** The channel is reached by a link, which stands for a mount and can be changed in one step. */
class DirectoryFaultsTest extends FaultContract {
  @Override
  Site newSite() throws Exception {
    mount(Files.createDirectory(folder.resolve("disk")));
    return Site.in(folder.resolve("mount/channel"));
  }

  private void mount(Path target) throws Exception {
    Path link = Files.createSymbolicLink(folder.resolve("next"), target);
    Files.move(link, folder.resolve("mount"), StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  void deleteChannel() throws Exception {
    Files.move(folder.resolve("disk/channel"), folder.resolve("bin"));
  }

  @Test
  void unreachable() throws Exception {
    survives(
        () -> mount(Files.createFile(folder.resolve("file"))),
        IS_LOGGED,
        () -> mount(folder.resolve("disk")));
  }
}
