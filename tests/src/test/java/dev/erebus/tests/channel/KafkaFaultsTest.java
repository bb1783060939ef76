package dev.erebus.tests.channel;

import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.acl.AclPermissionType.DENY;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.junit.jupiter.api.Test;

class KafkaFaultsTest extends FaultContract {
  private final Broker broker = Broker.get();
  private final String prefix = Site.newName();

  @Override
  Site newSite() {
    return Site.onKafka(prefix);
  }

  @Override
  void deleteChannel() {
    Broker.await(broker.admin.deleteTopics(Broker.topics(prefix)).all());
  }

  @Test
  void unreachable() throws Exception {
    survives(broker.relay::cut, IS_LOGGED, broker.relay::mend);
  }

  @Test
  void slow() throws Exception {
    survives(broker.relay::stall, log -> broker.relay.delays.get() > 0, broker.relay::mend);
  }

  @Test
  void readOnly() throws Exception {
    List<AclBindingFilter> rules = new ArrayList<>();
    survives(
        () -> rules.add(broker.rule(Broker.ANYONE, DENY, WRITE, prefix).toFilter()),
        log -> log.contains("Not authorized to access topics"),
        () -> Broker.await(broker.admin.deleteAcls(rules).all()));
  }

  /** A broker whose disk is full stops; this is the nearest that a running one comes to it. */
  @Test
  void takingNoRecords() throws Exception {
    survives(
        () -> broker.set(prefix, "max.message.bytes", "200"),
        log -> log.contains("raise their max.message.bytes"),
        () -> broker.set(prefix, "max.message.bytes", "1000000"));
  }
}
