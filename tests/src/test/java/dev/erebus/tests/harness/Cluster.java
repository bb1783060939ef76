package dev.erebus.tests.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/** The one Flink cluster of this JVM, which jobs are submitted to as to any session cluster. */
public final class Cluster {
  private static final String LOOPBACK = "127.0.0.1";
  public static final Map<String, String> ON_LOOPBACK =
      Map.of(
          "rest.address", LOOPBACK,
          "rest.bind-address", LOOPBACK,
          "rest.bind-port", "0",
          "jobmanager.rpc.address", LOOPBACK,
          "jobmanager.bind-host", LOOPBACK,
          "taskmanager.host", LOOPBACK,
          "taskmanager.bind-host", LOOPBACK);

  private static MiniCluster running;

  private Cluster() {}

  /** For an example job, which starts a cluster of its own. */
  public static String[] onLoopback(String... arguments) {
    Stream<String> settings = ON_LOOPBACK.entrySet().stream().map(entry -> "-D" + entry);
    return Stream.concat(Stream.of(arguments), settings).toArray(String[]::new);
  }

  static synchronized MiniCluster get() {
    if (running == null) {
      Configuration configuration = Configuration.fromMap(ON_LOOPBACK);
      configuration.setString("metrics.reporter.out.factory.class", Counters.class.getName());
      MiniCluster cluster =
          new MiniCluster(
              new MiniClusterConfiguration.Builder()
                  .setConfiguration(configuration)
                  .setCommonBindAddress(LOOPBACK)
                  .setNumSlotsPerTaskManager(8)
                  .build());
      running =
          Await.unchecked(
              () -> {
                cluster.start();
                return cluster;
              });
    }
    return running;
  }

  public static String address() {
    return LOOPBACK + ":" + Await.result(get().getRestAddress()).getPort();
  }

  /**
   * Makes a folder for FLINK_CONF_DIR, whose servers stay on loopback. Each setting is {@code key:
   * value}.
   */
  public static Path configuration(Path folder, String... settings) {
    Map<String, String> all = new TreeMap<>(ON_LOOPBACK);
    Stream.of(settings)
        .map(setting -> setting.split(": ", 2))
        .forEach(parts -> all.put(parts[0], parts[1]));
    List<String> lines =
        all.entrySet().stream().map(entry -> entry.getKey() + ": " + entry.getValue()).toList();
    return Await.unchecked(
            () -> Files.write(Files.createDirectories(folder).resolve("config.yaml"), lines))
        .getParent();
  }

  public static Configuration clientConfiguration() {
    Configuration configuration = new Configuration();
    configuration.setString("execution.target", "remote");
    configuration.setString("rest.address", LOOPBACK);
    configuration.setString("rest.port", "" + Await.result(get().getRestAddress()).getPort());
    return configuration;
  }
}
