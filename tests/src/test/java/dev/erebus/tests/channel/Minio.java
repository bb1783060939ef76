package dev.erebus.tests.channel;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Ports;
import java.io.File;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.DefaultPluginManager;
import org.apache.flink.core.plugin.PluginDescriptor;

/** The one S3 server of this JVM. Every client is given its address and its keys. */
final class Minio {
  static final String BUCKET = "bucket";
  static final String SECRET = "minio-secret-4711";
  private static final String USER = "minio-user";
  private static final String VERSION = "2025.01.20";
  private static final String REGION = "us-east-1";
  private static Minio running;

  /** Jobs reach the server through it; the command does not. */
  final Relay relay;

  private final int port = Ports.free();
  private String plugin;

  private Minio() throws Exception {
    Path folder = Files.createTempDirectory("minio");
    Files.createDirectories(folder.resolve("data").resolve(BUCKET));
    ProcessBuilder command =
        new ProcessBuilder(program(), "server", "--address", "127.0.0.1:" + port, "data");
    command.directory(folder.toFile()).environment().clear();
    command
        .environment()
        .putAll(
            Map.of(
                "HOME",
                folder.toString(),
                "MINIO_ROOT_USER",
                USER,
                "MINIO_ROOT_PASSWORD",
                SECRET,
                "MINIO_UPDATE",
                "off",
                "MINIO_CALLHOME_ENABLE",
                "off",
                "MINIO_BROWSER",
                "off"));
    Servers.start(command, folder.resolve("log"), this::isReady);
    relay = new Relay(port);
  }

  static synchronized Minio get() {
    if (running == null) {
      running = Await.unchecked(Minio::new);
    }
    return running;
  }

  private static String program() throws Exception {
    String cache =
        System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache");
    Path prefix = Path.of(cache, "erebus", "minio-" + VERSION);
    Path program = prefix.resolve("bin/minio");
    Path lock = Files.createDirectories(prefix.getParent()).resolve("minio.lock");
    // Tests in two JVMs may ask at once.
    try (FileChannel turn = FileChannel.open(lock, CREATE, WRITE)) {
      turn.lock();
      if (!Files.isExecutable(program)) {
        Servers.run(
            "micromamba",
            "create",
            "--yes",
            "--no-deps",
            "--prefix=" + prefix,
            "--override-channels",
            "--channel=conda-forge",
            "minio-server=" + VERSION);
      }
    }
    return program.toString();
  }

  private boolean isReady() {
    try {
      URL health = URI.create("http://127.0.0.1:" + port + "/minio/health/cluster").toURL();
      return ((HttpURLConnection) health.openConnection(Proxy.NO_PROXY)).getResponseCode() == 200;
    } catch (IOException e) {
      return false;
    }
  }

  /** Has Flink load one of its plugins, as it would from plugins/. */
  void serveFlinkBy(String name) throws IOException {
    if (name.equals(plugin)) {
      return;
    }
    String jar =
        Stream.of(System.getProperty("test.s3.plugins").split(File.pathSeparator))
            .filter(path -> path.contains("flink-s3-fs-" + name))
            .findFirst()
            .orElseThrow();
    Configuration configuration =
        Configuration.fromMap(
            Map.of(
                "s3.endpoint",
                "http://127.0.0.1:" + relay.port(),
                "s3.access-key",
                USER,
                "s3.secret-key",
                SECRET,
                "s3.path.style.access",
                "true",
                "s3.path-style-access",
                "true",
                "s3.region",
                REGION));
    URL[] jars = {Path.of(jar).toUri().toURL()};
    FileSystem.initialize(
        configuration,
        new DefaultPluginManager(
            List.of(new PluginDescriptor(name, jars, new String[0])),
            CoreOptions.getPluginParentFirstLoaderPatterns(configuration)));
    plugin = name;
  }

  Map<String, String> environment() {
    return Map.of(
        "AWS_ENDPOINT_URL", "http://127.0.0.1:" + port,
        "AWS_ACCESS_KEY_ID", USER,
        "AWS_SECRET_ACCESS_KEY", SECRET,
        "AWS_REGION", REGION);
  }
}
