package dev.erebus.tests.channel;

import org.junit.jupiter.api.Tag;

@Tag("full")
class KafkaTest extends ChannelContract {
  @Override
  Site newSite() {
    return Site.onKafka(Site.newName());
  }
}
