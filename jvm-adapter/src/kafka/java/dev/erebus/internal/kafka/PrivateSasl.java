package dev.erebus.internal.kafka;

import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslClientFactory;
import javax.security.sasl.SaslException;

/**
 * Takes the calls that Kafka's client makes to {@code Security} and {@code Sasl}; see kafka.gradle.
 * It would register its mechanisms with the whole JVM, where the first client to come serves all
 * others, the job's included, and is never unloaded.
 */
public final class PrivateSasl {
  private static final Map<String, Provider> PROVIDERS = new ConcurrentHashMap<>();

  private PrivateSasl() {}

  public static int addProvider(Provider provider) {
    return PROVIDERS.putIfAbsent(provider.getName(), provider) == null ? PROVIDERS.size() : -1;
  }

  public static SaslClient createSaslClient(
      String[] mechanisms,
      String authorizationId,
      String protocol,
      String server,
      Map<String, ?> properties,
      CallbackHandler handler)
      throws SaslException {
    for (Provider provider : PROVIDERS.values()) {
      Provider.Service service = provider.getService("SaslClientFactory", mechanisms[0]);
      if (service != null) {
        try {
          return ((SaslClientFactory) service.newInstance(null))
              .createSaslClient(mechanisms, authorizationId, protocol, server, properties, handler);
        } catch (NoSuchAlgorithmException e) {
          throw new SaslException("cannot use " + mechanisms[0], e);
        }
      }
    }
    return Sasl.createSaslClient(
        mechanisms, authorizationId, protocol, server, properties, handler);
  }
}
