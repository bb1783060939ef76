package dev.erebus.tests;

import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Script;
import java.nio.file.Path;
import java.util.Collections;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WideTupleTest {
  private static final int WIDTH = 2_001;

  @TempDir Path folder;

  @Test
  void attributesAreAnsweredUpToTheLimitAndUnknownPastIt() {
    Script<Row> rows =
        new Script<>(
            Types.ROW(Collections.nCopies(WIDTH, Types.INT).toArray(new TypeInformation<?>[0])));
    for (int first = 0; first < 2; first++) {
      rows.emit(Row.of(IntStream.range(first, first + WIDTH).boxed().toArray()), first);
    }
    try (Job job = new Job(folder)) {
      job.sink(job.source(rows.end()).filter(row -> row.getField(0).equals(1)).name("F"));
      job.run();

      String ids =
          IntStream.range(-8_000, 2_000).mapToObj(String::valueOf).collect(Collectors.joining(","));
      job.cli.ask("f1999 IN (" + ids + ")").hasVerdict("missing").has("F", "complete", 1);
      job.cli.ask("f1999 = 2000").hasVerdict("met").has("F", "complete", 0);
      job.cli.ask("f2000 = 0").hasVerdict("unknown").has("F", "complete", 1);
    }
  }
}
