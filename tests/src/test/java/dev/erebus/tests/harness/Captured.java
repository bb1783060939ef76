package dev.erebus.tests.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.function.Consumer;

/** Collects what this JVM prints to one of its standard streams, until it is closed. */
public final class Captured implements AutoCloseable {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final Runnable restore;

  private Captured(PrintStream original, Consumer<PrintStream> redirect) {
    restore = () -> redirect.accept(original);
    redirect.accept(new PrintStream(bytes, true, UTF_8));
  }

  public static Captured out() {
    return new Captured(System.out, System::setOut);
  }

  /** SLF4J writes here in tests. */
  public static Captured err() {
    return new Captured(System.err, System::setErr);
  }

  public String text() {
    return bytes.toString(UTF_8);
  }

  @Override
  public void close() {
    restore.run();
  }
}
