package dev.erebus.internal.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.erebus.internal.bridge.NativeAssertion;
import dev.erebus.internal.bridge.NativeFiles;
import dev.erebus.internal.channel.Address;
import dev.erebus.internal.channel.Channel;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Lets the engine read a run's channel from the client, for a test's assertions. */
final class RunReader {
  /** Far more than a worker puts in one file. */
  private static final int MAX_FILE_BYTES = 1 << 30;

  private final Address address;
  private final String id;
  private @Nullable Channel channel;
  private @Nullable Exception failure;

  RunReader(Address address, String id) {
    this.address = address;
    this.id = id;
  }

  /**
   * Returns the text answer if the assertion fails.
   *
   * @throws IllegalArgumentException if the run has no answer to give
   */
  synchronized Optional<String> judge(int index, boolean wantsMet)
      throws IOException, InterruptedException {
    long startedAt = System.nanoTime();
    try (Channel opened = address.open()) {
      channel = opened;
      while (true) {
        byte[] answer = ask(index, wantsMet, System.nanoTime() - startedAt);
        if (answer != null) {
          return Optional.of(new String(answer, UTF_8)).filter(text -> !text.isEmpty());
        }
        Thread.sleep(opened.pollMillis());
      }
    }
  }

  private byte[] ask(int index, boolean wantsMet, long waitedNanos) throws IOException {
    long waited = TimeUnit.NANOSECONDS.toMillis(waitedNanos);
    failure = null;
    try {
      return NativeAssertion.judge(
          this, id.getBytes(UTF_8), index, wantsMet, waited, System.currentTimeMillis());
    } catch (IllegalStateException e) {
      if (failure != null) {
        throw new IOException("cannot read the channel " + address + ": " + failure, failure);
      }
      throw e;
    }
  }

  /** The engine calls this. */
  byte[] supply(int kind, byte[] path) throws IOException {
    try {
      return NativeFiles.fetch(requireNonNull(channel), kind, path, MAX_FILE_BYTES);
    } catch (IOException | RuntimeException e) {
      failure = e;
      throw e;
    }
  }
}
