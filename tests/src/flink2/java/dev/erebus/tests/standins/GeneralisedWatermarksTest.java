package dev.erebus.tests.standins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.util.Queue;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.watermark.LongWatermark;
import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Flink 2's watermarks that carry any value pass through watched operators. */
class GeneralisedWatermarksTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "with provenance: {0}")
  @ValueSource(booleans = {false, true})
  void eachArrivesInOrder(boolean recordsProvenance) {
    try (Job job = new Job(folder, "erebus.provenance=" + recordsProvenance)) {
      TypeInformation<Event> type = TypeInformation.of(Event.class);
      DataStream<Event> announced =
          job.source(new Events().kept(1).dropped(2).kept(3).end())
              .transform("Announce", type, new Announcing());
      Queue<String> heard =
          job.sink(
              Event.keepPositive(announced)
                  .map(event -> new Event(event.id, event.key, event.amount))
                  .flatMap((Event event, Collector<Event> out) -> out.collect(event), type)
                  .transform("Hear", type, new Hearing()));
      job.run();

      assertThat(heard).containsExactly("1,id,0", "2,id,0", "3,id,0");
    }
  }

  private static final class Announcing extends AbstractStreamOperator<Event>
      implements OneInputStreamOperator<Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(StreamRecord<Event> element) {
      output.collect(element);
      output.emitWatermark(
          new WatermarkEvent(new LongWatermark(element.getValue().id, "id"), false));
    }
  }

  private static final class Hearing extends AbstractStreamOperator<Event>
      implements OneInputStreamOperator<Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(StreamRecord<Event> element) {}

    @Override
    public void processWatermark(WatermarkEvent event) {
      LongWatermark mark = (LongWatermark) event.getWatermark();
      output.collect(new StreamRecord<>(new Event((int) mark.getValue(), mark.getIdentifier(), 0)));
    }
  }
}
