package dev.erebus.internal.channel;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** Loads the Kafka client that our jar carries. It sees nothing of the job's, nor the job of it. */
final class KafkaLoader extends ClassLoader implements Closeable {
  private static final String ARCHIVE = "kafka-client.zip";

  private final ZipFile classes;

  KafkaLoader(@Nullable String scratch) throws IOException {
    super("erebus-kafka", getPlatformClassLoader());
    Path copy =
        Files.createTempFile(
            Path.of(scratch != null ? scratch : System.getProperty("java.io.tmpdir")),
            "erebus-kafka",
            ".zip");
    try (InputStream in = KafkaLoader.class.getResourceAsStream(ARCHIVE)) {
      if (in == null) {
        throw new IOException("the jar lacks " + ARCHIVE + "; was it left out in shading?");
      }
      try (OutputStream out = Files.newOutputStream(copy)) {
        in.transferTo(out);
      }
      classes = new ZipFile(copy.toFile(), ZipFile.OPEN_READ | ZipFile.OPEN_DELETE);
    } finally {
      Files.deleteIfExists(copy);
    }
  }

  Topics client(Map<String, String> settings) throws ReflectiveOperationException {
    return loadClass("dev.erebus.internal.kafka.KafkaTopics")
        .asSubclass(Topics.class)
        .getConstructor(Map.class)
        .newInstance(settings);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (name.equals(Topics.class.getName())) {
      return Topics.class;
    }
    if (name.equals(Topics.Visitor.class.getName())) {
      return Topics.Visitor.class;
    }
    try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (in == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] code = in.readAllBytes();
      return defineClass(name, code, 0, code.length);
    } catch (IOException | IllegalStateException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    try {
      ZipEntry entry = classes.getEntry(name);
      return entry == null ? null : classes.getInputStream(entry);
    } catch (IOException e) {
      return null;
    }
  }

  @Override
  public void close() throws IOException {
    classes.close();
  }
}
