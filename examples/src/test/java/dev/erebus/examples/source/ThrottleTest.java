package dev.erebus.examples.source;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ThrottleTest {
  private static final long MILLISECOND = 1_000_000;

  private long now = 5_000 * MILLISECOND;

  @Test
  void spacesRecordsAndCatchesUpAfterADelay() {
    Throttle throttle = new Throttle(10, () -> now);
    assertThat(throttle.tryTake()).isZero();
    assertThat(throttle.tryTake()).isEqualTo(100 * MILLISECOND);

    now += 250 * MILLISECOND;
    assertThat(throttle.tryTake()).isZero();
    assertThat(throttle.tryTake()).isZero();
    assertThat(throttle.tryTake()).isEqualTo(50 * MILLISECOND);
  }
}
