package dev.erebus.tests.channel;

import static dev.erebus.tests.channel.Broker.PASSWORD;
import static dev.erebus.tests.channel.Broker.PLAIN;
import static dev.erebus.tests.channel.Broker.SCRAM;
import static dev.erebus.tests.channel.Broker.STORE_PASSWORD;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.erebus.internal.channel.Channel;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Captured;
import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.flink.util.ChildFirstClassLoader;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.apache.kafka.common.security.oauthbearer.internals.secured.BasicOAuthBearerToken;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Logging in, permissions, secrets, and living beside the job's own client. */
@Tag("full")
@Tag("any-flink")
class KafkaSecurityTest {
  private final Broker broker = Broker.get();
  private final String prefix = Site.newName();
  @TempDir Path folder;

  private Map<String, String> login(String module, String user, String password) {
    Map<String, String> settings = new HashMap<>();
    settings.put("security.protocol", "SASL_SSL");
    settings.put("sasl.mechanism", module.equals(PLAIN) ? "PLAIN" : "SCRAM-SHA-512");
    settings.put(
        "sasl.jaas.config",
        "%s required username=\"%s\" password=\"%s\";".formatted(module, user, password));
    settings.put("ssl.truststore.type", "PEM");
    settings.put("ssl.truststore.location", broker.folder + "/trust.pem");
    return settings;
  }

  private Site loggedIn(Map<String, String> settings) {
    return Site.onKafka(broker.saslPort, prefix, settings);
  }

  private void answersAndKeepsItsSecrets(Site site) {
    try (Captured out = Captured.out();
        Captured log = Captured.err();
        Job job = site.job(folder)) {
      job.filter(new Events().dropped(1).watermark(9));
      job.start();
      site.cli().awaitWatermark(9);
      site.cli().ask("id = 1", 0, 10).hasVerdict("missing").has("F", "complete", 1);
      assertThat(out.text() + log.text())
          .contains(site.location())
          .doesNotContain(PASSWORD, STORE_PASSWORD, "no setting");
    }
    for (String topic : Broker.topics(prefix)) {
      assertThat(KafkaTopicsTest.records(topic).toString())
          .doesNotContain(PASSWORD, STORE_PASSWORD);
    }
  }

  @Test
  void scramOverTlsWithACertificateInTheSettings() throws IOException {
    Map<String, String> settings = login(SCRAM, "ann", PASSWORD);
    Path pem = Path.of(settings.remove("ssl.truststore.location"));
    settings.put("ssl.truststore.certificates", String.join(" ", Files.readAllLines(pem)));
    answersAndKeepsItsSecrets(loggedIn(settings));
  }

  @Test
  void aClientCertificateFromKeytoolsFiles() {
    Map<String, String> settings =
        Map.of(
            "security.protocol",
            "SSL",
            "ssl.truststore.location",
            broker.folder + "/trust.p12",
            "ssl.truststore.password",
            STORE_PASSWORD,
            "ssl.keystore.location",
            broker.folder + "/key.p12",
            "ssl.keystore.password",
            STORE_PASSWORD);
    answersAndKeepsItsSecrets(Site.onKafka(broker.tlsPort, prefix, settings));
  }

  @Test
  void whoMayNotCreateTopicsIsToldWhichToAskForAndThenNeedsOnlyToReadAndWrite() {
    Site site = loggedIn(login(PLAIN, "guest", PASSWORD));
    try (Captured log = Captured.err();
        Job job = site.job(folder)) {
      Queue<String> results = job.filter(new Events().dropped(1).kept(2).watermark(9));
      job.submit();
      assertThat(Await.value(log::text, FaultContract.IS_LOGGED))
          .contains(Broker.topics(prefix))
          .contains("one partition", "cleanup.policy=compact", "Read and Write")
          .doesNotContain(PASSWORD);
      Await.until("the job runs on", () -> results.contains("2,a,1"));

      broker.create(prefix, Map.of("cleanup.policy", "compact"));
      broker.rule("guest", ALLOW, READ, prefix);
      broker.rule("guest", ALLOW, WRITE, prefix);
      Await.until("the run is in the channel", () -> site.cli().countRuns() == 1);
      site.cli().awaitWatermark(9);
      site.cli().ask("id = 1", 0, 10).hasVerdict("missing").has("F", "complete", 1);
    }
  }

  @Test
  void aWrongPassword() throws IOException {
    isRefused(login(PLAIN, "ann", "wrong-4711"), "Authentication failed", "SaslAuthentication");
  }

  /** Kafka's own message quotes the word that it stumbles on. */
  @Test
  void aMalformedLogin() throws IOException {
    Map<String, String> settings = login(PLAIN, "ann", "");
    settings.put("sasl.jaas.config", PLAIN + " required username=ann password wrong-4711;");
    isRefused(settings, "Value not specified", "gives no password");
    settings.put("sasl.jaas.config", PLAIN + " required username=ann password=a wrong-4711;");
    isRefused(settings, "Value not specified", "SaslAuthentication");
  }

  @Test
  void aBrokerThatIsNotTrusted() throws IOException {
    Map<String, String> settings = login(PLAIN, "ann", PASSWORD);
    settings.keySet().removeIf(key -> key.startsWith("ssl."));
    isRefused(settings, "SSL handshake failed", "certificate");
  }

  private void isRefused(Map<String, String> settings, String inTheJob, String byTheCommand)
      throws IOException {
    Site site = loggedIn(settings);
    try (Channel channel = site.open()) {
      assertThatIOException()
          .isThrownBy(() -> channel.list("run/active"))
          .withMessageContaining(inTheJob)
          .withMessageNotContaining("-4711")
          .withNoCause();
    }
    Command.Result result = site.cli().run("text", "jobs");
    assertThat(result.exit()).isEqualTo(2);
    assertThat(result.err()).contains(byTheCommand).doesNotContain("-4711");
  }

  private Map<String, String> oauth(String secret) {
    Map<String, String> settings = login(PLAIN, "", "");
    settings.put("sasl.mechanism", "OAUTHBEARER");
    settings.put(
        "sasl.jaas.config",
        "%s required clientId=\"ann\" clientSecret=\"%s\";".formatted(Broker.OAUTH, secret));
    settings.put("sasl.oauthbearer.token.endpoint.url", broker.issuer.url("token"));
    settings.put(
        "sasl.login.callback.handler.class", OAuthBearerLoginCallbackHandler.class.getName());
    return settings;
  }

  @Test
  void oauthWithClientCredentials() {
    answersAndKeepsItsSecrets(loggedIn(oauth(PASSWORD)));
  }

  @Test
  void aWrongClientSecret() throws IOException {
    isRefused(oauth("wrong-4711"), "401", "401");
  }

  /** As with Amazon's IAM, the job logs in by a class of its own, and the command has a token. */
  @Test
  void aLoginByAClassOfTheJobs() {
    Map<String, String> settings = oauth("");
    settings.put("sasl.login.callback.handler.class", OwnLogin.class.getName());
    Site site = loggedIn(settings);
    answersAndKeepsItsSecrets(
        new Site(
            site.location(),
            settings,
            site.cli().with("EREBUS_KAFKA_TOKEN", broker.issuer.token())));
  }

  public static final class OwnLogin implements AuthenticateCallbackHandler {
    @Override
    public void configure(
        Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> logins) {}

    @Override
    public void handle(Callback[] callbacks) throws UnsupportedCallbackException {
      if (!(callbacks[0] instanceof OAuthBearerTokenCallback wanted)) {
        throw new UnsupportedCallbackException(callbacks[0]);
      }
      long expiry = System.currentTimeMillis() + 3_600_000;
      wanted.token(
          new BasicOAuthBearerToken(Broker.get().issuer.token(), Set.of(), expiry, "ann", null));
    }

    @Override
    public void close() {}
  }

  @Test
  void theJobsOwnClientLogsInBesideOursAndOursLeavesNoThread() throws IOException {
    Map<String, String> settings = oauth(PASSWORD);
    Map<String, Object> jobsSettings = new HashMap<>(settings);
    jobsSettings.put("bootstrap.servers", "127.0.0.1:" + broker.saslPort);
    try (Channel channel = loggedIn(settings).open()) {
      ChannelContract.write(channel, "run/active/a", new byte[2000]);
      assertThat(ourThreads()).isNotEmpty();
      try (Admin jobs = Admin.create(jobsSettings)) {
        assertThat(Broker.await(jobs.listTopics().names())).containsAll(Broker.topics(prefix));
      }
      assertThat(channel.read("run/active/a")).hasSize(2000);
      // A worker's thread is interrupted when its job ends.
      Thread.currentThread().interrupt();
    }
    assertThat(Thread.interrupted()).isTrue();
    Await.until("our client's threads have ended", () -> ourThreads().findAny().isEmpty());
  }

  /** The job's loader has the broker's newer client, which our classes cannot see. */
  @Test
  @SuppressWarnings("try")
  void fromFlinksLibItFindsTheClientInTheJobsJar() throws Exception {
    List<URL> jars = new ArrayList<>();
    for (String jar : System.getProperty("test.kafka.broker").split(File.pathSeparator)) {
      jars.add(Path.of(jar).toUri().toURL());
    }
    String[] parentFirst = {"java.", "org.slf4j.", "dev.erebus."};
    Site site = loggedIn(login(PLAIN, "ann", PASSWORD));
    try (var job =
            new ChildFirstClassLoader(
                jars.toArray(URL[]::new), getClass().getClassLoader(), parentFirst, fault -> {});
        var context = TemporaryClassLoaderContext.of(job);
        Channel channel = site.open()) {
      ChannelContract.write(channel, "run/active/a", new byte[2000]);
      assertThat(channel.read("run/active/a")).hasSize(2000);
      assertThat(ourThreads())
          .isNotEmpty()
          .allMatch(thread -> thread.getClass().getClassLoader() == job);
    }
  }

  private static Stream<Thread> ourThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().matches("kafka.*erebus-.*"));
  }
}
