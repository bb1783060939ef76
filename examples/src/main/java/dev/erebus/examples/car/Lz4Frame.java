package dev.erebus.examples.car;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.commons.compress.compressors.lz4.BlockLZ4CompressorInputStream;

/**
 * Unpacks an LZ4 frame, block by block. Neither frame reader on Flink's class path will do:
 * lz4-java refuses Arrow's linked blocks, and commons-compress's needs a library that is not there.
 */
final class Lz4Frame {
  private static final int MAGIC = 0x184d2204;
  private static final int HAS_BLOCK_CHECKSUMS = 0x10;
  private static final int HAS_CONTENT_SIZE = 0x08;

  private Lz4Frame() {}

  /** Takes a little-endian buffer. */
  static byte[] unpack(ByteBuffer frame) throws IOException {
    if (frame.getInt() != MAGIC) {
      throw new IOException("no LZ4 frame where one should be");
    }
    int flags = frame.get();
    // The rest of the header: the block size, perhaps the content's size, and a checksum.
    frame.position(frame.position() + ((flags & HAS_CONTENT_SIZE) == 0 ? 2 : 2 + Long.BYTES));

    ByteArrayOutputStream plain = new ByteArrayOutputStream();
    for (int header = frame.getInt(); header != 0; header = frame.getInt()) {
      int length = header & Integer.MAX_VALUE;
      var stored =
          new ByteArrayInputStream(frame.array(), frame.arrayOffset() + frame.position(), length);
      frame.position(
          frame.position() + length + ((flags & HAS_BLOCK_CHECKSUMS) == 0 ? 0 : Integer.BYTES));
      if (header < 0) { // The top bit marks a block that was stored as it is.
        stored.transferTo(plain);
      } else {
        try (var block = new BlockLZ4CompressorInputStream(stored)) {
          block.prefill(plain.toByteArray());
          block.transferTo(plain);
        }
      }
    }
    return plain.toByteArray();
  }
}
