package dev.erebus.tests.cluster;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;

/** The server through which a new JobManager takes over the jobs of one that has died. */
final class ZooKeeper implements AutoCloseable {
  private static final int TICK_MILLIS = 1000;

  private final TestingServer server;
  private final Path folder;

  ZooKeeper(Path folder) {
    this.folder = Await.unchecked(() -> Files.createDirectories(folder));
    InstanceSpec instance =
        new InstanceSpec(
            folder.resolve("data").toFile(),
            Ports.free(),
            Ports.free(),
            Ports.free(),
            true,
            -1,
            TICK_MILLIS,
            -1,
            Map.of("clientPortAddress", Standalone.LOOPBACK, "admin.enableServer", "false"),
            Standalone.LOOPBACK);
    server = Await.unchecked(() -> new TestingServer(instance, true));
  }

  Map<String, String> settings() {
    return Map.of(
        "high-availability.type", "zookeeper",
        "high-availability.zookeeper.quorum", server.getConnectString(),
        "high-availability.storageDir", folder.resolve("storage").toUri().toString(),
        "high-availability.zookeeper.client.session-timeout", "10s",
        "high-availability.zookeeper.client.tolerate-suspended-connections", "true");
  }

  @Override
  public void close() {
    Await.unchecked(
        () -> {
          server.close();
          return null;
        });
  }
}
