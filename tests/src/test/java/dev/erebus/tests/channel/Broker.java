package dev.erebus.tests.channel;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * The one Kafka broker of this JVM. Those who do not log in may do all that is not denied; {@code
 * ann} may do anything; {@code guest} only what a test allows.
 */
public final class Broker {
  static final String PASSWORD = "hunter2-4711";
  static final String STORE_PASSWORD = "store-4711";
  static final String ANYONE = "ANONYMOUS";
  static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule";
  static final String SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule";
  static final String OAUTH = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule";

  private static final String SETTINGS =
      """
      process.roles=broker,controller
      node.id=1
      log.dirs=%1$s/data
      controller.listener.names=CONTROLLER
      controller.quorum.voters=1@127.0.0.1:%2$d
      inter.broker.listener.name=DIRECT
      listeners=CONTROLLER://127.0.0.1:%2$d,DIRECT://127.0.0.1:%3$d,RELAYED://127.0.0.1:%4$d,\
      SASL://127.0.0.1:%6$d,TLS://127.0.0.1:%7$d
      advertised.listeners=DIRECT://127.0.0.1:%3$d,RELAYED://127.0.0.1:%5$d,\
      SASL://127.0.0.1:%6$d,TLS://127.0.0.1:%7$d
      listener.security.protocol.map=CONTROLLER:PLAINTEXT,DIRECT:PLAINTEXT,RELAYED:PLAINTEXT,\
      SASL:SASL_SSL,TLS:SSL
      ssl.keystore.location=%1$s/key.p12
      ssl.keystore.password=%8$s
      ssl.truststore.location=%1$s/trust.p12
      ssl.truststore.password=%8$s
      listener.name.tls.ssl.client.auth=required
      sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512,OAUTHBEARER
      listener.name.sasl.oauthbearer.sasl.jaas.config=%12$s required;
      listener.name.sasl.oauthbearer.sasl.server.callback.handler.class=\
      org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler
      sasl.oauthbearer.jwks.endpoint.url=%13$s
      sasl.oauthbearer.expected.audience=kafka
      sasl.oauthbearer.expected.issuer=tests
      listener.name.sasl.plain.sasl.jaas.config=%10$s required user_ann="%9$s" user_guest="%9$s";
      listener.name.sasl.scram-sha-512.sasl.jaas.config=%11$s required;
      authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
      allow.everyone.if.no.acl.found=true
      super.users=User:ann;User:CN=ann
      log.cleaner.backoff.ms=200
      log.cleaner.dedupe.buffer.size=8388608
      log.index.size.max.bytes=65536
      """;
  private static Broker running;

  final Path folder = Files.createTempDirectory("kafka");
  public final int port = Ports.free();
  final int saslPort = Ports.free();
  final int tlsPort = Ports.free();
  final TokenIssuer issuer = new TokenIssuer();
  final Relay relay;
  public final Admin admin;

  private Broker() throws Exception {
    int relayed = Ports.free();
    relay = new Relay(relayed);
    makeKeys();
    Path settings = folder.resolve("server.properties");
    Files.writeString(
        settings,
        SETTINGS.formatted(
            folder,
            Ports.free(),
            port,
            relayed,
            relay.port(),
            saslPort,
            tlsPort,
            STORE_PASSWORD,
            PASSWORD,
            PLAIN,
            SCRAM,
            OAUTH,
            issuer.url("keys")));
    Servers.run(
        java(
            "kafka.tools.StorageTool",
            "format",
            "--config=" + settings,
            "--cluster-id=" + Uuid.randomUuid(),
            "--add-scram=SCRAM-SHA-512=[name=ann,password=" + PASSWORD + "]"));
    ProcessBuilder broker = new ProcessBuilder(java("kafka.Kafka", settings.toString()));
    Servers.start(broker, folder.resolve("log"), () -> Servers.listens(port));
    admin = Admin.create(Map.of("bootstrap.servers", "127.0.0.1:" + port));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> admin.close(Duration.ZERO)));
    AccessControlEntry all = entry(ANYONE, AclOperation.ALL, AclPermissionType.ALLOW);
    for (ResourcePattern everything :
        List.of(
            new ResourcePattern(ResourceType.CLUSTER, "kafka-cluster", PatternType.LITERAL),
            new ResourcePattern(ResourceType.TOPIC, "*", PatternType.LITERAL))) {
      add(new AclBinding(everything, all));
    }
  }

  public static synchronized Broker get() {
    if (running == null) {
      running = Await.unchecked(Broker::new);
    }
    return running;
  }

  private String[] java(String... arguments) {
    List<String> words = new ArrayList<>(List.of(Command.JDK.resolve("bin/java").toString()));
    words.addAll(List.of("-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    words.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    words.add("-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=" + issuer.url("keys"));
    words.addAll(List.of("-cp", System.getProperty("test.kafka.broker")));
    words.addAll(List.of(arguments));
    return words.toArray(String[]::new);
  }

  /** One key serves the broker and its clients: key.p12, and trust.p12 and trust.pem for it. */
  private void makeKeys() throws Exception {
    keytool("key.p12", "-genkeypair -keyalg RSA -dname CN=ann -ext san=ip:127.0.0.1");
    keytool("key.p12", "-exportcert -rfc -file", folder + "/trust.pem");
    keytool("trust.p12", "-importcert -noprompt -file", folder + "/trust.pem");
  }

  private void keytool(String store, String options, String... paths) throws Exception {
    List<String> words = new ArrayList<>(List.of(Command.JDK.resolve("bin/keytool").toString()));
    words.addAll(List.of(options.split(" ")));
    words.addAll(List.of(paths));
    words.addAll(List.of("-keystore", folder + "/" + store, "-storepass", STORE_PASSWORD));
    Servers.run(words.toArray(String[]::new));
  }

  public static <T> T await(Future<T> reply) {
    return Await.unchecked(reply::get);
  }

  static List<String> topics(String prefix) {
    return List.of(prefix + "-control", prefix + "-index", prefix + "-data");
  }

  void create(String prefix, Map<String, String> settings) {
    for (String name : topics(prefix)) {
      await(admin.createTopics(List.of(new NewTopic(name, 1, (short) 1).configs(settings))).all());
    }
    Await.until(
        "the topics exist", () -> await(admin.listTopics().names()).containsAll(topics(prefix)));
  }

  void set(String prefix, String key, String value) {
    AlterConfigOp change = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
    for (String name : topics(prefix)) {
      ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
      await(admin.incrementalAlterConfigs(Map.of(topic, List.of(change))).all());
    }
  }

  AclBinding rule(String user, AclPermissionType type, AclOperation operation, String prefix) {
    ResourcePattern topics = new ResourcePattern(ResourceType.TOPIC, prefix, PatternType.PREFIXED);
    return add(new AclBinding(topics, entry(user, operation, type)));
  }

  private static AccessControlEntry entry(String user, AclOperation what, AclPermissionType type) {
    return new AccessControlEntry("User:" + user, "*", what, type);
  }

  private AclBinding add(AclBinding rule) {
    await(admin.createAcls(List.of(rule)).all());
    Await.until(
        "the rule holds", () -> await(admin.describeAcls(rule.toFilter()).values()).contains(rule));
    return rule;
  }
}
