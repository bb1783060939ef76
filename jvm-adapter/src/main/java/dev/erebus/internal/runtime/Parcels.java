package dev.erebus.internal.runtime;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * Carries what is too large to travel in every operator: the plan, and the shapes of tuples. Each
 * is compressed and goes once into the job's configuration, which Flink stores with the job and
 * gives to every task. An operator carries only the keys.
 */
final class Parcels implements Serializable {
  private static final long serialVersionUID = 1L;

  // Only the client has these.
  private final transient String keyPrefix;
  private final transient Map<ByteBuffer, String> keysByContent = new HashMap<>();

  /** Only a TaskManager has it. */
  private transient @Nullable Configuration received;

  /** A graph may be executed again while its first run goes on, so each run has its own keys. */
  Parcels(String run) {
    keyPrefix = "$internal.erebus." + run + ".";
  }

  /** Returns the key to unpack it by. Equal contents share one. */
  String pack(Serializable content) {
    try {
      ByteBuffer bytes = ByteBuffer.wrap(InstantiationUtil.serializeObjectAndCompress(content));
      return keysByContent.computeIfAbsent(bytes, unused -> keyPrefix + keysByContent.size());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Puts in all that has been packed. */
  void send(Configuration job) {
    keysByContent.forEach((bytes, key) -> job.setBytes(key, bytes.array()));
  }

  void receive(Configuration job) {
    received = job;
  }

  /** Called on a task's thread, whose class loader has the job's classes. */
  <T> T unpack(String key) {
    try {
      return InstantiationUtil.decompressAndDeserializeObject(
          requireNonNull(received).getBytes(key, new byte[0]),
          Thread.currentThread().getContextClassLoader());
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("Erebus cannot read " + key + " in the job's settings", e);
    }
  }
}
