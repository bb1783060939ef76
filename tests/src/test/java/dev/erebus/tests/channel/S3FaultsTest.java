package dev.erebus.tests.channel;

import dev.erebus.internal.channel.Channel;
import org.junit.jupiter.api.Test;

class S3FaultsTest extends FaultContract {
  private final Relay relay = Minio.get().relay;

  @Override
  Site newSite() throws Exception {
    return Site.onS3("presto", "s3");
  }

  @Override
  void deleteChannel() throws Exception {
    try (Channel channel = site.open()) {
      for (String run : channel.list("")) {
        channel.deleteFolder(run);
      }
    }
  }

  /** The file system would go on trying for minutes. */
  @Test
  void unreachable() throws Exception {
    survives(relay::cut, IS_LOGGED, relay::mend);
  }

  @Test
  void slow() throws Exception {
    survives(relay::stall, log -> relay.delays.get() > 0, relay::mend);
  }

  @Test
  void readOnly() throws Exception {
    survives(() -> relay.refuseWrites("403 Forbidden", "AccessDenied"), IS_LOGGED, relay::mend);
  }

  @Test
  void full() throws Exception {
    survives(() -> relay.refuseWrites("400 Bad Request", "QuotaExceeded"), IS_LOGGED, relay::mend);
  }
}
