package dev.erebus.internal.channel;

import java.io.File;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.core.fs.Path;

/** Where a channel is. It is made on the client, and opened on the TaskManagers. */
public final class Address implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String BROKER = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+\\]):\\d{1,5}";
  private static final Pattern KAFKA =
      Pattern.compile("(?i:kafka)://(" + BROKER + "(?:," + BROKER + ")*)/([\\w.-]{1,200})/?");

  /** A password may have slashes in it, and the path after a port may have an at sign. */
  private static final Pattern PASSWORD = Pattern.compile("://[^/:\\[]*:(?!\\d*/)[^@]*@");

  private final String location;
  private final HashMap<String, String> kafkaSettings = new HashMap<>();

  /**
   * Takes a path or a URI, and settings for Kafka's client.
   *
   * @throws IllegalArgumentException whose message says what is taken, and quotes no secret
   */
  public Address(String text, Map<String, String> kafkaSettings) {
    if (PASSWORD.matcher(text).find()) {
      throw new IllegalArgumentException(
          "takes no password, since it is printed; give that in the file system's own settings,"
              + " or in erebus.kafka.sasl.jaas.config");
    }
    if (isOnKafka(text)) {
      if (!KAFKA.matcher(text).matches()) {
        throw new IllegalArgumentException(
            "takes kafka://host:port/prefix, with commas between brokers, and only letters,"
                + " digits, '.', '_' and '-' in the prefix");
      }
      if (!JobsKafka.isVisibleTo(Thread.currentThread().getContextClassLoader())) {
        throw new IllegalArgumentException(
            "is on Kafka, but the job has no Kafka client; add org.apache.kafka:kafka-clients, 3.4"
                + " or later, to the job's jar or to Flink's lib/");
      }
      this.kafkaSettings.putAll(kafkaSettings);
      location = text;
    } else {
      location = folder(text);
    }
  }

  public static boolean isOnKafka(String text) {
    return text.regionMatches(true, 0, "kafka:", 0, "kafka:".length());
  }

  /** Whether it is a local or mounted folder. */
  public boolean isOnDisk() {
    return !location.contains("://");
  }

  private static String folder(String text) {
    try {
      String scheme = new Path(text).toUri().getScheme();
      if (scheme != null && !scheme.equals("file")) {
        return text;
      }
      File folder = new File(scheme == null ? text : new Path(text).getPath());
      return folder.toPath().toAbsolutePath().normalize().toString();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "is '" + text + "', but takes a path, a file system URI or kafka://host:port/prefix");
    }
  }

  /** Makes the channel. It does no I/O, and so cannot fail. */
  public Channel open() {
    Matcher kafka = KAFKA.matcher(location);
    if (!kafka.matches()) {
      return new DirectoryChannel(location);
    }
    Map<String, String> settings = new HashMap<>(kafkaSettings);
    settings.put("bootstrap.servers", kafka.group(1));
    return new KafkaChannel(kafka.group(2), settings);
  }

  /** An absolute path or a URI, with no secret in it. */
  @Override
  public String toString() {
    return location;
  }
}
