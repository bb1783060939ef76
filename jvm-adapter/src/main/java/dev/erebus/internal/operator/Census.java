package dev.erebus.internal.operator;

import dev.erebus.internal.flink.Waits;
import dev.erebus.internal.record.StepCells;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Tap;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Records what an operator holds for later: for the keys of a question when that is asked, and for
 * all keys when the input ends.
 */
final class Census {
  private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
  private static final int MOST_ROWS = 100_000;

  /** Ends a subtask's rows. Its first number is 1 if none was left out. */
  private static final String END = "{\"kind\":\"census\"}";

  final Waits waits;
  private final Recorder recorder;
  private final Tap held;
  private final Tap abandoned;
  private final StepCells step = new StepCells();
  private final List<StepCells> steps = List.of(step);

  /** What is left to read for the question at hand; null if there is none. */
  private @Nullable Iterator<BooleanSupplier> slices;

  private int rows;
  private boolean isWhole;

  private Census(Recorder recorder, Object operator) {
    this.recorder = recorder;
    waits = new Waits(operator);
    held = recorder.tap(0, "held");
    abandoned = recorder.tap(0, "abandoned");
  }

  /** Called once the operator has opened. From then on, it answers the questions that wait. */
  static Census start(Recorder recorder, Object operator) {
    Census census = new Census(recorder, operator);
    recorder.beforeEachTick(census::goOn);
    return census;
  }

  private void goOn() {
    if (slices == null) {
      begin(recorder.takeCensus(false));
    }
    long deadline = System.nanoTime() + SLICE_NANOS;
    while (slices != null && System.nanoTime() < deadline) {
      if (slices.hasNext() && rows < MOST_ROWS) {
        isWhole &= slices.next().getAsBoolean();
      } else {
        record(held, null, END, isWhole && rows < MOST_ROWS ? 1 : 0, 0);
        begin(recorder.takeCensus(true));
      }
    }
    if (slices != null) {
      recorder.requestTick();
    }
  }

  private void begin(@Nullable List<String> keys) {
    rows = 0;
    isWhole = waits.canBeRead() && recorder.isRecording();
    List<BooleanSupplier> work =
        keys == null || !isWhole ? List.of() : waits.slices(keys, this::recordHeld);
    slices = keys == null ? null : work.iterator();
  }

  private void recordHeld(Object key, String site, long first, long second) {
    if (rows++ < MOST_ROWS) {
      record(held, key, site, first, second);
    }
  }

  /** Flink discards whatever has not fired by the end of the input. */
  void inputEnded() {
    if (waits.canBeRead()) {
      rows = 0;
      Waits.Listener listener =
          (key, site, first, second) -> {
            if (rows++ < MOST_ROWS) {
              recordAbandoned(key, site, first, second);
            }
          };
      recorder.guarded(
          () ->
              waits.slices(List.of(), listener).stream()
                  .takeWhile(unused -> rows < MOST_ROWS)
                  .forEach(BooleanSupplier::getAsBoolean));
    }
  }

  void recordAbandoned(Object key, String site, long first, long second) {
    record(abandoned, key, site, first, second);
  }

  private void record(Tap tap, @Nullable Object key, String site, long first, long second) {
    if (recorder.isRecording()) {
      step.site = site;
      step.kinds = StepCells.TWO_NUMBERS;
      step.first = first;
      step.second = second;
      tap.key(key).steps(steps).record(null, recorder.stampOfNow());
    }
  }
}
