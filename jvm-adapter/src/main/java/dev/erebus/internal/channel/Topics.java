package dev.erebus.internal.channel;

import java.util.List;

/**
 * What the Kafka channel needs of a broker: the first partition of some topics. No call waits for
 * ever.
 */
public interface Topics {
  /** Takes records in order, and says whether to go on. A tombstone's value is null. */
  interface Visitor {
    boolean visit(long offset, String key, byte[] value);
  }

  /** Creates those that are missing. The result changes when one has been deleted and made anew. */
  String ensure(List<String> topics) throws Exception;

  /** Those whose records expire, as far as we may know. */
  List<String> expiring(List<String> topics) throws Exception;

  /** Returns the record's offset, or -1 if it is too large for the topic. */
  long append(String topic, String key, byte[] value) throws Exception;

  void remove(String topic, List<String> keys) throws Exception;

  long start(String topic) throws Exception;

  long end(String topic) throws Exception;

  void scan(String topic, long from, long until, Visitor visitor) throws Exception;

  /** Stops every thread of the client. The next call connects again. */
  void disconnect();
}
