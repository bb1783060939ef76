package dev.erebus.tests.channel;

import dev.erebus.tests.harness.Await;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** Starts the servers that live as long as this JVM. */
final class Servers {
  private static final long LONGEST_START_MINUTES = 5;

  private Servers() {}

  static void start(ProcessBuilder command, Path log, Callable<Boolean> isReady) throws Exception {
    Process server = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    Runtime.getRuntime().addShutdownHook(new Thread(server::destroyForcibly));
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(LONGEST_START_MINUTES);
    while (!isReady.call()) {
      if (server.waitFor(100, TimeUnit.MILLISECONDS) || System.nanoTime() - deadline > 0) {
        throw new AssertionError("The server did not start:\n" + Files.readString(log));
      }
    }
  }

  static boolean listens(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }

  /** Runs a step that may take longer than {@link Await} allows. */
  static void run(String... words) throws Exception {
    Process process = new ProcessBuilder(words).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes());
    if (process.waitFor() != 0) {
      throw new AssertionError(words[0] + " failed:\n" + output);
    }
  }
}
