package dev.erebus.tests.harness;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashSet;
import java.util.Set;

/** Finds ports on loopback for the servers that tests start. */
public final class Ports {
  /** The system offers a port again for as long as its server has not started. */
  private static final Set<Integer> GIVEN = new HashSet<>();

  private Ports() {}

  public static synchronized int free() {
    int port;
    do {
      port = Await.unchecked(Ports::offered);
    } while (!GIVEN.add(port));
    return port;
  }

  private static int offered() throws Exception {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
