package dev.erebus.tests.channel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.erebus.tests.harness.Await;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.util.IOUtils;

/** The network between clients and one of our servers, which a test can watch and break. */
final class Relay {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final Pattern REQUEST = Pattern.compile("(GET|HEAD|PUT|POST|DELETE) /\\S*");

  /** The method and path of each HTTP request. */
  final List<String> requests = new CopyOnWriteArrayList<>();

  final AtomicLong bytesToClients = new AtomicLong();
  final AtomicLong delays = new AtomicLong();
  private final ServerSocket listener = Await.unchecked(() -> new ServerSocket(0, 200, LOOPBACK));
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private volatile boolean isCut;
  private volatile boolean isStalled;
  private volatile String refusal;
  private volatile Duration latency = Duration.ZERO;

  Relay(int serverPort) {
    inBackground(() -> accept(serverPort));
  }

  int port() {
    return listener.getLocalPort();
  }

  void cut() {
    isCut = true;
    open.forEach(IOUtils::closeQuietly);
  }

  /** Connections stay open, and nothing gets through them. */
  void stall() {
    delays.set(0);
    isStalled = true;
  }

  /** Answers each PUT with one of S3's errors. */
  void refuseWrites(String status, String code) {
    String body = "<Error><Code>" + code + "</Code><Message>Refused</Message></Error>";
    refusal =
        "HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s"
            .formatted(status, body.length(), body);
  }

  /** Holds each HTTP request up, as a distant server would. */
  void delayRequests(Duration by) {
    latency = by;
  }

  void mend() {
    latency = Duration.ZERO;
    isCut = false;
    isStalled = false;
    refusal = null;
  }

  private void accept(int serverPort) {
    while (true) {
      Socket client = Await.unchecked(listener::accept);
      try {
        Socket server = new Socket(LOOPBACK, serverPort);
        open.addAll(List.of(client, server));
        inBackground(() -> carry(client, server, true));
        inBackground(() -> carry(server, client, false));
      } catch (IOException e) {
        IOUtils.closeQuietly(client);
      }
    }
  }

  private void carry(Socket from, Socket to, boolean isToServer) {
    byte[] bytes = new byte[64 * 1024];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      InputStream in = from.getInputStream();
      for (int length = in.read(bytes); length >= 0 && !isCut; length = in.read(bytes)) {
        delays.addAndGet(isStalled ? 1 : 0);
        while (isStalled) {
          Thread.sleep(20);
        }
        Matcher request = REQUEST.matcher(new String(bytes, 0, Math.min(length, 300), ISO_8859_1));
        String answer = refusal;
        if (!isToServer) {
          bytesToClients.addAndGet(length);
        } else if (request.lookingAt()) {
          requests.add(request.group());
          Thread.sleep(latency.toMillis());
          if (answer != null && request.group(1).equals("PUT")) {
            from.getOutputStream().write(answer.getBytes(ISO_8859_1));
            in.transferTo(OutputStream.nullOutputStream());
            return;
          }
        }
        to.getOutputStream().write(bytes, 0, length);
      }
    } catch (IOException | InterruptedException expected) {
      // Either side may hang up.
    } finally {
      open.remove(from);
    }
  }

  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work, "relay");
    thread.setDaemon(true);
    thread.start();
  }
}
