package dev.erebus.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.internal.bridge.Json;
import dev.erebus.internal.channel.Address;
import dev.erebus.internal.channel.Channel;
import java.io.IOException;
import java.io.Serializable;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A small file in the channel that says why Erebus is off for a job, for {@code erebus doctor}. It
 * is the one file that is written without the native library, which may be what is missing.
 */
public final class OffNotice implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(OffNotice.class);

  /** A later notice replaces that of the same job, and the channel never has more than this. */
  private static final int MOST_FILES = 256;

  private static final long LONGEST_WAIT_MILLIS = 1_000;

  private final Address address;
  private final String id;
  private final String job;
  private final boolean isOfClient;
  private final String why;

  private OffNotice(Address address, String id, String job, boolean isOfClient, String why) {
    this.address = address;
    this.id = id;
    // Only the library can tell the credentials in a name from the rest of it.
    this.job = job.matches("[^:=@]*") ? job : "***";
    this.isOfClient = isOfClient;
    this.why = why;
  }

  /** Of a fault at submission. The client may not reach the channel, so a task must leave it. */
  public static OffNotice ofClient(Address address, @Nullable String job, String why) {
    return new OffNotice(address, UUID.randomUUID().toString(), String.valueOf(job), true, why);
  }

  static OffNotice ofTaskManager(Run run, String job, String why) {
    return new OffNotice(run.channel, run.id, job, false, why);
  }

  /** Tries once in each JVM. A channel that hangs holds the caller up for a second at most. */
  public void leave() {
    if (!Faults.isFirst(id + " notice")) {
      return;
    }
    Thread writer = new Thread(this::write, "erebus-notice");
    writer.setDaemon(true);
    writer.start();
    try {
      writer.join(LONGEST_WAIT_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void write() {
    String path = "off/" + Math.floorMod(job.hashCode(), MOST_FILES) + ".json";
    String where = isOfClient ? "client" : "task_manager";
    long now = System.currentTimeMillis();
    String content = Json.of(Map.of("job", job, "where", where, "why", why, "written_at", now));
    try (Channel channel = address.open()) {
      channel.delete(path);
      channel.write(path, out -> out.write(content.getBytes(UTF_8)));
    } catch (IOException | RuntimeException | LinkageError e) {
      LOG.debug("Erebus cannot tell its channel that it is off", e);
    }
  }
}
