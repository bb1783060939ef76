package dev.erebus.tests.channel;

import dev.erebus.internal.channel.Address;
import dev.erebus.internal.channel.Channel;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Job;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** One test's channel: where a job finds it, with which Kafka settings, and the command for it. */
record Site(String location, Map<String, String> kafka, Cli cli) {
  static String newName() {
    return "t" + UUID.randomUUID().toString().substring(0, 8);
  }

  static Site in(Path folder) {
    return new Site(folder.toString(), Map.of(), new Cli(folder));
  }

  /** {@code plugin} is presto, hadoop or native. */
  static Site onS3(String plugin, String scheme) throws Exception {
    Minio.get().serveFlinkBy(plugin);
    String location = scheme + "://" + Minio.BUCKET + "/some where/" + newName();
    return new Site(location, Map.of(), new Cli(location, Minio.get().environment()));
  }

  /** The job goes through the broker's relay, and the command does not. */
  static Site onKafka(String prefix) {
    Cli cli = new Cli(kafka(Broker.get().port, prefix), Map.of());
    return new Site(kafka(Broker.get().relay.port(), prefix), Map.of(), cli);
  }

  /** The job and the command have the same settings. */
  static Site onKafka(int port, String prefix, Map<String, String> settings) {
    Path file = Broker.get().folder.resolve(newName() + ".properties");
    List<String> lines = settings.entrySet().stream().map(Object::toString).toList();
    Await.unchecked(() -> Files.write(file, lines));
    Map<String, String> environment = Map.of("EREBUS_KAFKA_CONFIG", file.toString());
    return new Site(kafka(port, prefix), settings, new Cli(kafka(port, prefix), environment));
  }

  private static String kafka(int port, String prefix) {
    return "kafka://127.0.0.1:" + port + "/" + prefix;
  }

  Channel open() {
    return new Address(location, kafka).open();
  }

  Job job(Path folder, String... settings) {
    List<String> all = new ArrayList<>(List.of(settings));
    all.add("erebus.channel=" + location);
    kafka.entrySet().forEach(setting -> all.add("erebus.kafka." + setting));
    return new Job(folder, cli, all.toArray(String[]::new));
  }
}
