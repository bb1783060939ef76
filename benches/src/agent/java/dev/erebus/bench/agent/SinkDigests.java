package dev.erebus.bench.agent;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;

/** Per sink, how many tuples it received and the sum of their hashes, which ignores their order. */
final class SinkDigests {
  private static final Map<String, SinkDigests> BY_SINK = new ConcurrentHashMap<>();

  private final LongAdder count = new LongAdder();
  private final LongAdder sum = new LongAdder();

  private SinkDigests() {}

  static void addTo(StreamGraph graph) {
    graph.getStreamNodes().stream()
        .filter(
            node ->
                graph.getSinkIDs().contains(node.getId())
                    || node.getOperatorName().endsWith(": Writer"))
        .sorted(Comparator.comparingInt(StreamNode::getId))
        .forEach(node -> DigestingFactory.install(node, register(node)));
  }

  static void add(String sink, byte[] hash) {
    SinkDigests digest = BY_SINK.get(sink);
    digest.count.increment();
    digest.sum.add(ByteBuffer.wrap(hash).getLong());
  }

  static void save(Path file) {
    Properties digests = new Properties();
    BY_SINK.forEach((sink, digest) -> digests.setProperty(sink, digest.count + " " + digest.sum));
    try (Writer writer = Files.newBufferedWriter(file)) {
      digests.store(writer, null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String register(StreamNode node) {
    String plain = node.getOperatorName().replaceFirst("^Sink: |: Writer$", "");
    String name = plain;
    for (int repeat = 2; BY_SINK.putIfAbsent(name, new SinkDigests()) != null; repeat++) {
      name = plain + "#" + repeat;
    }
    return name;
  }
}
