package dev.erebus.internal.channel;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Files in three compacted topics, keyed by path. A worker follows only the small one that has the
 * questions. It reads the index when asked for another folder, and data only by offset.
 */
final class KafkaChannel implements Channel {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaChannel.class);
  private static final Pattern CONTROL_PATH = Pattern.compile("[^/]+/(run\\.json|active/.*)");
  private static final int INLINE_BYTES = 1024;
  private static final int LARGEST_CHUNK_BYTES = 512 * 1024;
  private static final int REMEMBERED_WRITES = 1024;
  private static final long CHECK_PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final Map<String, String> settings;
  private final Listing control;
  private final Listing index;
  private final String data;
  private final ClassLoader jobsLoader = Thread.currentThread().getContextClassLoader();

  /** A worker mostly deletes what it has just written, and needs no index for that. */
  private final Map<String, Manifest> written = new LinkedHashMap<>();

  private @Nullable Topics topics;
  private @Nullable String identity;
  private long checkedAt = System.nanoTime() - CHECK_PERIOD_NANOS;
  private int chunkBytes = LARGEST_CHUNK_BYTES;

  KafkaChannel(String prefix, Map<String, String> settings) {
    this.settings = settings;
    control = new Listing(prefix + "-control", true);
    index = new Listing(prefix + "-index", false);
    data = prefix + "-data";
  }

  /** The client, which {@link #call} has made by the time that its action runs. */
  private Topics topics() {
    return requireNonNull(topics);
  }

  @Override
  public long pollMillis() {
    return 200;
  }

  @Override
  public List<String> list(String folder) throws IOException {
    String prefix = folder.isEmpty() ? "" : folder + "/";
    return call(
        () -> {
          Set<String> names = new TreeSet<>();
          for (Listing listing : listingsUnder(prefix)) {
            for (String path : listing.catchUp(topics(), prefix).under(prefix).keySet()) {
              names.add(path.substring(prefix.length()).split("/", 2)[0]);
            }
          }
          return new ArrayList<>(names);
        });
  }

  @Override
  public byte[] read(String path, int maxBytes) throws IOException {
    return call(
        () -> {
          Listing listing = listingOf(path).catchUp(topics(), path);
          Manifest manifest = listing.get(path);
          if (manifest == null || manifest.chunks > 0) {
            return manifest == null ? null : readChunks(path, manifest, maxBytes);
          }
          byte[] value = find(listing.topic, path, manifest.offset);
          return value == null ? null : Arrays.copyOfRange(value, 1, value.length);
        });
  }

  /** Chunks are found from last to first, so what is past the limit is fetched but not kept. */
  private byte @Nullable [] readChunks(String path, Manifest manifest, int maxBytes)
      throws Exception {
    byte[] content = null;
    long offset = manifest.offset;
    for (int number = manifest.chunks - 1; number >= 0; number--) {
      byte[] value = find(data, Manifest.chunkKey(path, manifest.chunkBytes, number), offset);
      if (value == null || value.length < Long.BYTES) {
        return null;
      }
      long start = (long) number * manifest.chunkBytes;
      int length = value.length - Long.BYTES;
      if (content == null) {
        content = new byte[(int) Math.min(start + length, maxBytes)];
      }
      if (start < content.length) {
        int kept = Math.min(length, content.length - (int) start);
        System.arraycopy(value, Long.BYTES, content, (int) start, kept);
      }
      offset = ByteBuffer.wrap(value).getLong();
    }
    return content;
  }

  /** If the key was written twice, compaction may have left only the later record. */
  private byte[] find(String topic, String wanted, long offset) throws Exception {
    byte[][] found = {null};
    if (offset >= topics().start(topic)) {
      topics()
          .scan(
              topic,
              offset,
              topics().end(topic),
              (unused, key, value) -> {
                found[0] = key.equals(wanted) ? value : null;
                return !key.equals(wanted);
              });
    }
    return found[0];
  }

  @Override
  public void write(String path, ThrowingConsumer<OutputStream, IOException> content)
      throws IOException {
    call(
        () -> {
          written.put(path, writeInChunksThatFit(path, content));
          if (written.size() > REMEMBERED_WRITES) {
            written.remove(written.keySet().iterator().next());
          }
          return null;
        });
  }

  /** We may not be allowed to ask for a topic's limit, so we find it by trying. */
  private @Nullable Manifest writeInChunksThatFit(
      String path, ThrowingConsumer<OutputStream, IOException> content) throws Exception {
    for (; chunkBytes >= INLINE_BYTES; chunkBytes /= 2) {
      ChunkWriter out = new ChunkWriter(topics(), data, path, chunkBytes);
      try {
        content.accept(out);
        return publish(path, out);
      } catch (ChunkWriter.TooLarge e) {
        topics().remove(data, out.sentSoFar().chunkKeys(path));
      }
    }
    chunkBytes = LARGEST_CHUNK_BYTES;
    throw new IOException("its topics refuse records of 2 kB; raise their max.message.bytes");
  }

  private @Nullable Manifest publish(String path, ChunkWriter out) throws Exception {
    byte[] small = out.contentWithin(INLINE_BYTES);
    byte[] value = small == null ? out.finish().encode() : Manifest.inline(small);
    long offset = topics().append(listingOf(path).topic, path, value);
    if (offset < 0) {
      throw new ChunkWriter.TooLarge();
    }
    return Manifest.of(offset, value);
  }

  @Override
  public void delete(String path) throws IOException {
    call(
        () -> {
          Manifest own = written.get(path);
          remove(path, own != null ? own : listingOf(path).catchUp(topics(), path).get(path));
          return null;
        });
  }

  @Override
  public void deleteFolder(String folder) throws IOException {
    call(
        () -> {
          for (Listing listing : listingsUnder(folder + "/")) {
            for (Map.Entry<String, Manifest> file :
                listing.catchUp(topics(), folder).under(folder + "/").entrySet()) {
              remove(file.getKey(), file.getValue());
            }
          }
          return null;
        });
  }

  /** The name goes last, so that a second attempt still finds the chunks. */
  private void remove(String path, @Nullable Manifest manifest) throws Exception {
    if (manifest != null) {
      topics().remove(data, manifest.chunkKeys(path));
      topics().remove(listingOf(path).topic, List.of(path));
      written.remove(path);
    }
  }

  private Listing listingOf(String path) {
    return CONTROL_PATH.matcher(path).matches() ? control : index;
  }

  /** Every run has a file in the control topic. */
  private List<Listing> listingsUnder(String prefix) {
    return prefix.isEmpty() || listingOf(prefix) == control
        ? List.of(control)
        : List.of(control, index);
  }

  /** Kafka finds the classes that settings name, and starts its threads, by the context loader. */
  @SuppressWarnings("try")
  private <T> T call(Callable<T> action) throws IOException {
    try (TemporaryClassLoaderContext context = TemporaryClassLoaderContext.of(jobsLoader)) {
      try {
        checkTopics();
        index.forgetIfStale();
        return action.call();
      } catch (Exception | LinkageError e) {
        checkedAt = System.nanoTime() - CHECK_PERIOD_NANOS;
        throw new IOException(new Secrets(settings).describe(e));
      }
    }
  }

  /** It is done often, since writing to a deleted topic may have the broker make an unfit one. */
  private void checkTopics() throws Exception {
    if (topics == null) {
      topics = JobsKafka.client(jobsLoader, settings);
    }
    if (System.nanoTime() - checkedAt < CHECK_PERIOD_NANOS) {
      return;
    }
    List<String> all = List.of(control.topic, index.topic, data);
    String current = topics.ensure(all);
    if (!current.equals(identity)) {
      if (identity != null) {
        topics.disconnect();
      }
      control.forget();
      index.forget();
      written.clear();
      List<String> expiring = topics.expiring(all);
      if (!expiring.isEmpty()) {
        LOG.warn(
            "Kafka will delete Erebus's questions, answers and history in {} as they age. Set"
                + " cleanup.policy=compact on these topics",
            expiring);
      }
      identity = current;
    }
    checkedAt = System.nanoTime();
  }

  @Override
  public void close() throws IOException {
    if (topics != null) {
      topics.disconnect();
    }
    topics = null;
  }
}
