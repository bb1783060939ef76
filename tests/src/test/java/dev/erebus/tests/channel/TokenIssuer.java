package dev.erebus.tests.channel;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.erebus.tests.harness.Await;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.Base64;

/** An OAuth server on loopback, which grants signed tokens to the client {@code ann}. */
final class TokenIssuer {
  private final KeyPair keys = KeyPairGenerator.getInstance("RSA").generateKeyPair();
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  TokenIssuer() throws Exception {
    String modulus = encoded(((RSAPublicKey) keys.getPublic()).getModulus().toByteArray());
    String published =
        "{'keys':[{'kty':'RSA','kid':'one','alg':'RS256','e':'AQAB','n':'" + modulus + "'}]}";
    server.createContext("/keys", exchange -> reply(exchange, 200, published));
    server.createContext("/token", this::grant);
    server.start();
  }

  String url(String path) {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/" + path;
  }

  String token() {
    long now = Instant.now().getEpochSecond();
    String claims =
        "{'sub':'ann','iss':'tests','aud':'kafka','iat':%d,'exp':%d}".formatted(now, now + 3600);
    String signed = encoded(json("{'alg':'RS256','kid':'one'}")) + "." + encoded(json(claims));
    return Await.unchecked(
        () -> {
          Signature signature = Signature.getInstance("SHA256withRSA");
          signature.initSign(keys.getPrivate());
          signature.update(signed.getBytes(UTF_8));
          return signed + "." + encoded(signature.sign());
        });
  }

  private void grant(HttpExchange exchange) throws IOException {
    String login = Base64.getEncoder().encodeToString(("ann:" + Broker.PASSWORD).getBytes(UTF_8));
    String form = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    if (("Basic " + login).equals(exchange.getRequestHeaders().getFirst("Authorization"))
        && form.contains("grant_type=client_credentials")) {
      reply(exchange, 200, "{'token_type':'Bearer','access_token':'" + token() + "'}");
    } else {
      reply(exchange, 401, "{'error':'invalid_client'}");
    }
  }

  private static void reply(HttpExchange exchange, int status, String body) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(status, json(body).length);
      exchange.getResponseBody().write(json(body));
    }
  }

  private static byte[] json(String singleQuoted) {
    return singleQuoted.replace('\'', '"').getBytes(UTF_8);
  }

  private static String encoded(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }
}
