package dev.erebus.internal.runtime;

import dev.erebus.internal.record.Unreadables;
import org.apache.flink.metrics.Gauge;
import org.jspecify.annotations.Nullable;

/** Counts a subtask's unreadable values, and logs the first that threw. */
final class UnreadableCount implements Unreadables, Gauge<Long> {
  private final Run run;
  private long count;
  private boolean hasThrown;

  UnreadableCount(Run run) {
    this.run = run;
  }

  @Override
  public void note(String attribute, @Nullable Throwable thrown) {
    count++;
    if (thrown != null && !hasThrown) {
      hasThrown = true;
      Faults.reportUnreadable(run, attribute, thrown);
    }
  }

  @Override
  public Long getValue() {
    return count;
  }
}
