package dev.erebus.internal.channel;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Sends a file to Kafka's data topic as it is written. Each chunk points at the one before. */
final class ChunkWriter extends OutputStream {
  /** The topic takes no record of this size. */
  static final class TooLarge extends IOException {
    private static final long serialVersionUID = 1L;
  }

  private final Topics topics;
  private final String topic;
  private final String path;
  private final int chunkBytes;
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
  private int sent;
  private long lastOffset = -1;

  ChunkWriter(Topics topics, String topic, String path, int chunkBytes) {
    this.topics = topics;
    this.topic = topic;
    this.path = path;
    this.chunkBytes = chunkBytes;
  }

  @Override
  public void write(int oneByte) throws IOException {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int end = offset + length; offset < end; ) {
      if (pending.size() == chunkBytes) {
        send();
      }
      int taken = Math.min(end - offset, chunkBytes - pending.size());
      pending.write(bytes, offset, taken);
      offset += taken;
    }
  }

  /** The whole content, if it is no longer than this and so far unsent; else null. */
  byte @Nullable [] contentWithin(int bytes) {
    return sent == 0 && pending.size() <= bytes ? pending.toByteArray() : null;
  }

  Manifest finish() throws IOException {
    send();
    return sentSoFar();
  }

  Manifest sentSoFar() {
    return new Manifest(chunkBytes, sent, lastOffset);
  }

  private void send() throws IOException {
    ByteBuffer value = ByteBuffer.allocate(Long.BYTES + pending.size());
    value.putLong(lastOffset).put(pending.toByteArray());
    try {
      lastOffset = topics.append(topic, Manifest.chunkKey(path, chunkBytes, sent), value.array());
    } catch (Exception e) {
      throw new IOException("cannot write to " + topic, e);
    }
    if (lastOffset < 0) {
      throw new TooLarge();
    }
    sent++;
    pending.reset();
  }
}
