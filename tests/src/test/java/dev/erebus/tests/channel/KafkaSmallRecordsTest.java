package dev.erebus.tests.channel;

import java.util.Map;
import org.junit.jupiter.api.Tag;

/** On topics that were made for us, with a limit far below the broker's. */
@Tag("full")
@Tag("any-flink")
class KafkaSmallRecordsTest extends ChannelContract {
  @Override
  Site newSite() {
    String prefix = Site.newName();
    Broker.get().create(prefix, Map.of("cleanup.policy", "compact", "max.message.bytes", "20000"));
    return Site.onKafka(prefix);
  }
}
