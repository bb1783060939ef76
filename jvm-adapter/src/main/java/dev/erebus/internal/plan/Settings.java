package dev.erebus.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.erebus.internal.channel.Address;
import dev.erebus.internal.runtime.TemporaryChannel;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/** The {@code erebus.*} keys of Flink's configuration, or else of the system properties. */
final class Settings {
  static final String NO_CHANNEL =
      "erebus.channel is required on a cluster: set it to a folder that every TaskManager and the"
          + " erebus command can reach, or to kafka://host:port/prefix, or set erebus.enabled to"
          + " false";

  private static final String PREFIX = Setting.PREFIX;
  private static final String KAFKA_PREFIX = PREFIX + "kafka.";

  private static final List<String> KEYS =
      Stream.of(Setting.values()).map(setting -> setting.key).collect(Collectors.toList());

  private static final Set<String> LOCAL_TARGETS = Set.of("local", "minicluster");
  private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "::1", "[::1]");
  private static final int EDITS_IN_A_TYPO = 2;
  private static final long LEAST_MEMORY_BYTES = 1024;
  private static final long LEAST_AGE_MILLIS = 1000;
  private static final int MAX_MAPPINGS_BYTES = 1 << 20;

  private final Configuration configuration;
  private final boolean isUnderTest;

  /** A job under test has other defaults: it leaves no files, and loses no tuple to save time. */
  Settings(Configuration configuration, boolean isUnderTest) {
    this.configuration = configuration;
    this.isUnderTest = isUnderTest;
  }

  boolean isEnabled() {
    return flag(Setting.ENABLED);
  }

  /** Where a dry run writes the graph; null if the job is to be submitted. */
  @Nullable Path dryRun() {
    String accepted = "the file to write the job's graph to, such as graph.json";
    return read(
        Setting.DRY_RUN,
        accepted,
        text -> {
          require(!text.equalsIgnoreCase("true"));
          return text.equalsIgnoreCase("false") ? null : new Path(text);
        });
  }

  boolean namesChannel() {
    return text(Setting.CHANNEL) != null;
  }

  boolean hasChannel() {
    return namesChannel() || defaultChannel() != null;
  }

  Address channel() {
    String location = text(Setting.CHANNEL) != null ? text(Setting.CHANNEL) : defaultChannel();
    if (location == null) {
      throw new Refusal(NO_CHANNEL);
    }
    try {
      return new Address(location, kafkaSettings());
    } catch (IllegalArgumentException e) {
      throw new Refusal("erebus.channel " + e.getMessage());
    }
  }

  /** Null on a cluster, whose TaskManagers may not see our folders. */
  private @Nullable String defaultChannel() {
    String target = configuration.getString("execution.target", "");
    boolean isLocal = LOCAL_TARGETS.contains(target);
    // A test reaches its mini cluster in this way too.
    boolean isOnLoopback =
        target.equals("remote") && LOOPBACK.contains(configuration.getString("rest.address", ""));
    if (isUnderTest && (isLocal || isOnLoopback)) {
      return TemporaryChannel.location();
    }
    return isLocal ? ".erebus" : null;
  }

  /** Unlike our own settings, these may be empty on purpose. */
  private Map<String, String> kafkaSettings() {
    Map<String, String> settings = new LinkedHashMap<>();
    givenKeys()
        .filter(key -> key.startsWith(KAFKA_PREFIX))
        .forEach(
            key ->
                settings.put(
                    key.substring(KAFKA_PREFIX.length()),
                    configuration.getString(key, System.getProperty(key))));
    return settings;
  }

  boolean isApplicationMode() {
    return configuration.getString("execution.target", "").equals("embedded");
  }

  private boolean recordsProvenance() {
    return flag(Setting.PROVENANCE);
  }

  boolean infers() {
    return flag(Setting.INFER);
  }

  /** The content of the file of mappings; empty if none is named. */
  byte[] mappings() {
    Path file = read(Setting.MAPPINGS, "a path or a file system URI", Path::new);
    try (InputStream in =
        file == null ? InputStream.nullInputStream() : file.getFileSystem().open(file)) {
      byte[] content = in.readNBytes(MAX_MAPPINGS_BYTES + 1);
      if (content.length > MAX_MAPPINGS_BYTES) {
        throw new IOException("it is over 1 MB");
      }
      return content;
    } catch (IOException e) {
      throw new Refusal("erebus.mappings: cannot read " + file + ": " + e.getMessage());
    }
  }

  @Nullable String nativeDirectory() {
    return text(Setting.NATIVE_DIR);
  }

  List<String> redacted() {
    // A YAML list arrives as "[a, b]".
    String[] names = readOr(Setting.REDACT, "", "names", text -> text.split("[\\s,;\\[\\]'\"]+"));
    return Arrays.stream(names).filter(name -> !name.isEmpty()).collect(Collectors.toList());
  }

  /** The savepoint that Flink was told to start from, under the key of either version, or null. */
  @Nullable String restorePath() {
    return Stream.of("execution.state-recovery.path", "execution.savepoint.path")
        .map(key -> configuration.getString(key, ""))
        .filter(path -> !path.isBlank())
        .findFirst()
        .orElse(null);
  }

  /** Those that the engine needs, as entries of its draft. */
  Map<String, Object> describe() {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("ask", text(Setting.ASK));
    json.put("mappings_file", text(Setting.MAPPINGS));
    json.put("ask_of", text(Setting.ASK_OF));
    json.put("ask_limit", read(Setting.ASK_LIMIT, "a count, or all", Settings::limit));
    json.put("history_millis", historyMillis());
    json.put(
        "memory_bytes",
        read(Setting.HISTORY_MEMORY, "a size of 1kb or more, such as 64mb", Settings::bytes));
    String overflow = isUnderTest ? "block" : Setting.OVERFLOW.fallback;
    json.put(
        "block",
        readOr(
            Setting.OVERFLOW, overflow, "drop or block", text -> isFirstOf(text, "block", "drop")));
    json.put("archive", archives());
    json.put("limits", Map.of("age_millis", archiveMillis(), "bytes", archiveBytes()));
    json.put("provenance", recordsProvenance());
    json.put("trace", flag(Setting.TRACE));
    json.put("redacts", !redacted().isEmpty());
    return json;
  }

  /**
   * Whether history moves to the channel as the job runs. Unless the user says so, it does not
   * where they have bounded its age in memory, in a test, or on Kafka, whose disks serve others
   * too.
   */
  private boolean archives() {
    boolean isUsual =
        !isUnderTest
            && historyMillis() == null
            && !Address.isOnKafka(String.valueOf(text(Setting.CHANNEL)));
    return flagOr(Setting.ARCHIVE_ENABLED, isUsual ? Setting.ARCHIVE_ENABLED.fallback : "false");
  }

  private @Nullable Long historyMillis() {
    return read(Setting.HISTORY_AGE, "a duration such as 1h, or unlimited", Settings::millis);
  }

  private long archiveMillis() {
    return requireNonNull(
        read(Setting.ARCHIVE_AGE, "a duration of 1s or more, such as 7d", Settings::age));
  }

  private long archiveBytes() {
    return requireNonNull(read(Setting.ARCHIVE_SIZE, "a size of 1kb or more", Settings::bytes));
  }

  /** A sentence on which of the job's data goes to the channel, and for how long. */
  String describeStorage(Address channel) {
    return String.format(
        "It stores the job's results and dropped records in %s%s, for %s and up to %s%s.",
        channel,
        archives() ? "" : " as each task ends",
        TimeUtils.formatWithHighestUnit(Duration.ofMillis(archiveMillis())),
        new MemorySize(archiveBytes()),
        channel.isOnDisk() ? " or a tenth of the free space" : "");
  }

  /**
   * Throws if a key of ours is given that does not exist. It may be a misspelt {@code
   * erebus.redact}, so nothing may be recorded. A real job then runs without Erebus; a test or a
   * dry run would be pointless, and is refused.
   */
  void requireKnownKeys() {
    String complaints =
        givenKeys()
            .filter(key -> key.startsWith(PREFIX) && !key.startsWith(KAFKA_PREFIX))
            .map(key -> key.substring(PREFIX.length()))
            .filter(key -> !KEYS.contains(key))
            .map(Settings::complaintAbout)
            .collect(Collectors.joining("; "));
    if (complaints.isEmpty()) {
      return;
    }
    throw isUnderTest || dryRun() != null ? new Refusal(complaints) : new UnknownKeys(complaints);
  }

  private static String complaintAbout(String unknown) {
    return String.format(
        "there is no setting %s (the nearest is %s)", PREFIX + unknown, nearestTo(unknown));
  }

  private static String nearestTo(String unknown) {
    // Whatever follows "kafka." is a key, so there only the group's name can be misspelt.
    String[] groupAndRest = unknown.split("\\.", 2);
    if (distance(groupAndRest[0], "kafka") <= EDITS_IN_A_TYPO) {
      return KAFKA_PREFIX + (groupAndRest.length > 1 ? groupAndRest[1] : "*");
    }
    return PREFIX + Collections.min(KEYS, Comparator.comparingInt(key -> distance(unknown, key)));
  }

  /** The fewest edits that turn a text into the key, or into the name of a group that holds it. */
  private static int distance(String text, String key) {
    int toKey = LevenshteinDistance.getDefaultInstance().apply(text.toLowerCase(Locale.ROOT), key);
    int lastDot = key.lastIndexOf('.');
    return lastDot < 0 ? toKey : Math.min(toKey, distance(text, key.substring(0, lastDot)));
  }

  private Stream<String> givenKeys() {
    return Stream.concat(
            configuration.keySet().stream(), System.getProperties().stringPropertyNames().stream())
        .distinct()
        .sorted();
  }

  private @Nullable String text(Setting setting) {
    String key = setting.toString();
    String value = configuration.getString(key, System.getProperty(key));
    return value == null || value.isBlank() ? null : value.strip();
  }

  private <T> @Nullable T read(Setting setting, String accepted, Function<String, T> parse) {
    return readOr(setting, setting.fallback, accepted, parse);
  }

  private <T> @Nullable T readOr(
      Setting setting, @Nullable String fallback, String accepted, Function<String, T> parse) {
    String text = text(setting) != null ? text(setting) : fallback;
    try {
      return text == null ? null : parse.apply(text);
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new Refusal(setting + " is '" + text + "', but takes " + accepted);
    }
  }

  private boolean flag(Setting setting) {
    return flagOr(setting, setting.fallback);
  }

  private boolean flagOr(Setting setting, @Nullable String fallback) {
    return requireNonNull(
        readOr(setting, fallback, "true or false", text -> isFirstOf(text, "true", "false")));
  }

  private static void require(boolean holds) {
    if (!holds) {
      throw new IllegalArgumentException();
    }
  }

  private static boolean isFirstOf(String text, String first, String second) {
    require(text.equalsIgnoreCase(first) || text.equalsIgnoreCase(second));
    return text.equalsIgnoreCase(first);
  }

  private static @Nullable Long limit(String text) {
    Long limit = text.equalsIgnoreCase("all") ? null : Long.valueOf(text);
    require(limit == null || limit >= 0);
    return limit;
  }

  private static @Nullable Long millis(String text) {
    return text.equalsIgnoreCase("unlimited")
        ? null
        : Long.valueOf(TimeUtils.parseDuration(text).toMillis());
  }

  private static Long age(String text) {
    long millis = TimeUtils.parseDuration(text).toMillis();
    require(millis >= LEAST_AGE_MILLIS);
    return millis;
  }

  private static Long bytes(String text) {
    long bytes = MemorySize.parseBytes(text);
    require(bytes >= LEAST_MEMORY_BYTES);
    return bytes;
  }
}
