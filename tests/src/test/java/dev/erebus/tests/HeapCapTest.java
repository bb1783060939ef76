package dev.erebus.tests;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Script;
import java.nio.file.Path;
import java.util.Queue;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Batches that are still open count under the memory cap. */
class HeapCapTest {
  private static final int FILTERS = 12;
  private static final int DROPS = 40;

  @TempDir Path folder;

  private static TypeInformation<Tuple> tupleOf(int arity, TypeInformation<?> field) {
    return Types.TUPLE(nCopies(arity, field).toArray(new TypeInformation<?>[0]));
  }

  private static Tuple filled(int arity, Object field) {
    Tuple tuple = Tuple.newInstance(arity);
    for (int at = 0; at < arity; at++) {
      tuple.setField(field, at);
    }
    return tuple;
  }

  /** The columns of such a tuple take so much that only a few inputs can have them. */
  @Test
  void anInputIsRecordedWholeOrHasAGap() {
    Script<Tuple> script = new Script<>(tupleOf(20, tupleOf(20, Types.LONG)));
    for (long id = 0; id < (FILTERS + 1) * DROPS; id++) {
      script.emit(filled(20, filled(20, id)), id);
    }
    try (Job job = new Job(folder, "erebus.history.memory=4mb", "erebus.ask=TRUE")) {
      DataStream<Tuple> tuples = job.source(script.end());
      for (int filter = 0; filter < FILTERS; filter++) {
        int own = filter;
        tuples =
            tuples
                .filter(tuple -> tuple.<Tuple>getField(0).<Long>getField(0) % (FILTERS + 1) != own)
                .name("F" + filter);
      }
      Queue<String> results = job.sink(tuples);
      job.run();

      assertThat(results).hasSize(DROPS);
      Answer answer = job.cli.show().has("F0", "complete", DROPS);
      answer.hasGap("F" + (FILTERS - 1), "unrecorded");
      for (int filter = 1; filter < FILTERS; filter++) {
        if (answer.count("F" + filter) != DROPS) {
          answer.hasGap("F" + filter, "unrecorded");
        }
      }
    }
  }
}
