package dev.erebus.examples.car;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.examples.common.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.Block;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.FloatingPoint;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.Precision;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Type;

/**
 * Some rows of a Feather 2 file of numbers and strings. Only Arrow's metadata classes are used: its
 * vectors would bring an off-heap allocator, JVM flags and Jackson into the job's jar.
 */
final class FeatherBatch {
  private static final String MAGIC = "ARROW1";
  private static final String EXPECTED = "; expected an annotations.feather of Argoverse 2";

  /** A marker and a length precede each message. */
  private static final int MESSAGE_PREFIX_BYTES = 8;

  private static final long NOT_COMPRESSED = -1;

  private final Path file;
  private final Schema schema;
  private final RecordBatch batch;
  private final ByteBuffer body;

  private FeatherBatch(Path file, byte[] bytes, Schema schema, Block block) {
    this.file = file;
    this.schema = schema;
    Message message = Message.getRootAsMessage(from(bytes, block.offset() + MESSAGE_PREFIX_BYTES));
    this.batch = (RecordBatch) message.header(new RecordBatch());
    this.body = from(bytes, block.offset() + block.metaDataLength());
  }

  static void forEach(Path file, Consumer<FeatherBatch> action) {
    if (!Files.isRegularFile(file)) {
      String fault = Files.exists(file) ? " is not a regular file" : " does not exist";
      throw new BadInputException(file + fault + EXPECTED);
    }
    try {
      byte[] bytes = Files.readAllBytes(file);
      int magicAt = bytes.length - MAGIC.length();
      if (magicAt < 0 || !MAGIC.equals(new String(bytes, magicAt, MAGIC.length(), UTF_8))) {
        throw new BadInputException(file + " is not a whole Feather 2 file" + EXPECTED);
      }
      int footerEnd = magicAt - Integer.BYTES;
      Footer footer =
          Footer.getRootAsFooter(from(bytes, footerEnd - from(bytes, footerEnd).getInt()));
      for (int i = 0; i < footer.recordBatchesLength(); i++) {
        action.accept(new FeatherBatch(file, bytes, footer.schema(), footer.recordBatches(i)));
      }
    } catch (BadInputException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      // Damage shows as an offset that leads nowhere.
      throw new BadInputException("cannot read " + file + " (" + e + ")" + EXPECTED);
    }
  }

  LongBuffer longs(String column) {
    return buffer(firstBufferOf(column, "int64") + 1).asLongBuffer();
  }

  DoubleBuffer doubles(String column) {
    return buffer(firstBufferOf(column, "float64") + 1).asDoubleBuffer();
  }

  List<String> strings(String column) {
    int first = firstBufferOf(column, "string");
    ByteBuffer offsets = buffer(first + 1);
    boolean isLarge = schema.fields(placeOf(column, "string")).typeType() == Type.LargeUtf8;
    IntUnaryOperator start =
        row ->
            isLarge
                ? Math.toIntExact(offsets.getLong(row * Long.BYTES))
                : offsets.getInt(row * Integer.BYTES);
    byte[] text = buffer(first + 2).array();
    List<String> strings = new ArrayList<>();
    for (int row = 0; row < batch.length(); row++) {
      int from = start.applyAsInt(row);
      strings.add(new String(text, from, start.applyAsInt(row + 1) - from, UTF_8));
    }
    return strings;
  }

  /** A column's buffers are its validity bits, its offsets if it holds strings, and its values. */
  private int firstBufferOf(String column, String type) {
    int place = placeOf(column, type);
    if (batch.nodes(place).nullCount() > 0) {
      throw new BadInputException(file + " has nulls in " + column + EXPECTED);
    }
    return IntStream.range(0, place)
        .map(before -> typeOf(schema.fields(before)).equals("string") ? 3 : 2)
        .sum();
  }

  private int placeOf(String column, String type) {
    for (int place = 0; place < schema.fieldsLength(); place++) {
      Field field = schema.fields(place);
      if (typeOf(field).equals(type) && column.equalsIgnoreCase(field.name())) {
        return place;
      }
    }
    throw new BadInputException(file + " has no " + type + " column " + column + EXPECTED);
  }

  private String typeOf(Field field) {
    if (field.typeType() == Type.Int) {
      return "int" + ((Int) field.type(new Int())).bitWidth();
    }
    if (field.typeType() == Type.FloatingPoint) {
      short precision = ((FloatingPoint) field.type(new FloatingPoint())).precision();
      return precision == Precision.DOUBLE ? "float64" : "float";
    }
    boolean isString = field.typeType() == Type.Utf8 || field.typeType() == Type.LargeUtf8;
    if (isString && field.dictionary() == null) {
      return "string";
    }
    String held = field.dictionary() == null ? Type.name(field.typeType()) : "dictionary";
    throw new BadInputException(
        String.format(
            "%s: column %s has Arrow's type %s; expected numbers or plain strings",
            file, field.name(), held));
  }

  private ByteBuffer buffer(int index) {
    Buffer extent = batch.buffers(index);
    int start = Math.toIntExact(extent.offset());
    int length = Math.toIntExact(extent.length());
    boolean compressed = false;
    if (batch.compression() != null && length > 0) {
      if (batch.compression().codec() != CompressionType.LZ4_FRAME) {
        throw new BadInputException(file + " is compressed with ZSTD; expected LZ4 or none");
      }
      compressed = body.getLong(start) != NOT_COMPRESSED;
      start += Long.BYTES;
      length -= Long.BYTES;
    }
    ByteBuffer stored = body.duplicate().position(start).limit(start + length).order(LITTLE_ENDIAN);
    if (!compressed) {
      return ByteBuffer.allocate(length).put(stored).flip().order(LITTLE_ENDIAN);
    }
    try {
      return from(Lz4Frame.unpack(stored), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ByteBuffer from(byte[] bytes, long offset) {
    return ByteBuffer.wrap(bytes).position(Math.toIntExact(offset)).slice().order(LITTLE_ENDIAN);
  }
}
