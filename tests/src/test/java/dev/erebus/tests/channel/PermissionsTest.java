package dev.erebus.tests.channel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.io.TempDirFactory;

/** A channel's folder alone says who may use it, whatever the umask of those who write there. */
class PermissionsTest {
  private static final int ANN = 61001;
  private static final int BOB = 61002;
  private static final int TEAM = 61000;

  @TempDir(factory = InTmp.class)
  Path folder;

  /** The build's own scratch folder may be in a home that other users cannot enter. */
  static final class InTmp implements TempDirFactory {
    @Override
    public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext context)
        throws IOException {
      return Files.createTempDirectory(Path.of("/tmp"), "erebus-permissions-");
    }
  }

  @Test
  void aChannelThatAJobCreatesIsItsOwnersAlone() throws IOException {
    Cli cli = new Cli(folder.resolve("new/channel"));
    runAndAsk(cli);

    assertThat(modesIn(cli.channel)).containsOnly("folder rwx------", "file rw-------");
  }

  @Test
  void aChannelThatExistsPassesOnItsMode() throws IOException {
    Cli cli = new Cli(createFolder("channel", "rwxrwx---"));
    runAndAsk(cli);

    assertThat(modesIn(cli.channel)).containsOnly("folder rwxrwx---", "file rw-r-----");
  }

  @Test
  void aDryRunsGraphIsNoMoreOpenThanItsFolder() throws Exception {
    Path graphs = createFolder("graphs", "rwx------");
    try (Job job = new Job(folder, "erebus.dry-run=" + graphs.resolve("graph.json"))) {
      job.filter(new Events());
      job.env.execute();
    }

    assertThat(modesIn(graphs)).containsOnly("folder rwx------", "file rw-------");
  }

  /** The folder has no set-group-id bit, and the group is neither user's first. */
  @Test
  void twoUsersShareAChannelByItsGroup() throws IOException {
    assumeTrue(
        System.getProperty("user.name").equals("root")
            && System.getProperty("os.name").equals("Linux"),
        "only root can act as other users");
    Path channel = createFolder("channel", "rwxrwx---");
    Files.setAttribute(channel, "unix:gid", TEAM);
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    Files.copy(Path.of(System.getProperty("test.cli")), folder.resolve("erebus"));
    try (Job job = new Job(folder)) {
      job.filter(new Events().dropped(1).watermark(9));
      job.start();

      String id = as(ANN, "ask", "id = 1", "--detach").succeeded().json().required("id").asText();
      job.cli.awaitWatermark(9);
      new Answer(as(BOB, "show", id)).has("F", "running", 1);
      new Answer(as(BOB, "ask", "id = 1", "--from", "0", "--to", "5")).has("F", "complete", 1);
      as(BOB, "cancel", id).succeeded();
    }
  }

  /** Runs the command as a member of the team, whose umask shuts everybody else out. */
  private Command.Result as(int user, String... arguments) {
    List<String> words = new ArrayList<>();
    words.addAll(List.of("setpriv", "--reuid=" + user, "--regid=" + user, "--groups=" + TEAM));
    words.addAll(List.of("sh", "-c", "umask 077 && exec ./erebus \"$@\"", "erebus"));
    words.addAll(List.of("--channel", "channel", "--format", "json"));
    words.addAll(List.of(arguments));
    return Command.run(new ProcessBuilder(words).directory(folder.toFile()));
  }

  private void runAndAsk(Cli cli) {
    try (Job job = new Job(folder, cli)) {
      Events events = new Events().dropped(1).watermark(9);
      job.filter(events);
      job.start();
      cli.awaitWatermark(9);
      cli.ask("id = 1", 0, 5).has("F", "complete", 1);
      events.end();
      job.awaitEnd();
    }
  }

  private Path createFolder(String name, String mode) throws IOException {
    return Files.setPosixFilePermissions(
        Files.createDirectory(folder.resolve(name)), PosixFilePermissions.fromString(mode));
  }

  private static Set<String> modesIn(Path root) throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      return all.map(PermissionsTest::describe).collect(Collectors.toSet());
    }
  }

  private static String describe(Path entry) {
    return (Files.isDirectory(entry) ? "folder " : "file ")
        + PosixFilePermissions.toString(
            Await.unchecked(() -> Files.getPosixFilePermissions(entry)));
  }
}
