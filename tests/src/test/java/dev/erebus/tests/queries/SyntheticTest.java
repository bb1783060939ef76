package dev.erebus.tests.queries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.examples.syn.GeneratedItems;
import dev.erebus.examples.syn.Item;
import dev.erebus.examples.syn.Synthetic;
import dev.erebus.tests.queries.Run.Stamped;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SyntheticTest {
  @TempDir Path folder;

  @Test
  void explainsGeneratedItems() {
    Run<Item> run = Run.ofStretch(folder, new Synthetic(), new GeneratedItems(1, 75), 0, 4000);
    Batch batch = new Batch();
    for (Stamped<Item> stamped : run.input) {
      Item item = stamped.tuple();
      batch.add(
          item.keep ? "K" : "F1",
          item.id,
          item,
          List.of(item.id),
          Map.of("id", item.id, "tag", item.tag));
    }

    assertThat(run.check(batch, "P1 --matched 25", o -> o.may("tag", tag -> tag < 25)))
        .containsExactly("F1", "K");
    assertThat(
            run.check(
                batch, "P2", o -> o.may("tag", tag -> tag == (o.rowtime() % 2 == 0 ? 0 : 99))))
        .containsExactly("F1", "K");
    assertThat(run.check(batch, "T", o -> true)).containsExactly("F1", "K");
    assertThat(run.check(batch, "F", o -> false)).isEmpty();
  }
}
