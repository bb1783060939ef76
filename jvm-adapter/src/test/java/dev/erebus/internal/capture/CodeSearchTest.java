package dev.erebus.internal.capture;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CodeSearchTest {
  @Test
  void aHolderOfMuchDataIsNotGoneThrough() {
    assertThat(CodeSearch.mayReach(LongStream.range(0, 100).boxed().toArray(), "emitWatermark"))
        .isFalse();
    assertThat(CodeSearch.mayReach(LongStream.range(0, 20_000).boxed().toArray(), "emitWatermark"))
        .isTrue();
  }
}
