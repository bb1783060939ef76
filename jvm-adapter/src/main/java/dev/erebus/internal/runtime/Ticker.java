package dev.erebus.internal.runtime;

import dev.erebus.internal.bridge.Input;
import dev.erebus.internal.bridge.Native;
import java.util.Collection;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a tick to each recorder of a worker that has something to tell, and lets idle tasks sleep.
 * It has a thread of its own, since the channel's may be waiting for a slow file system.
 */
final class Ticker {
  private static final Logger LOG = LoggerFactory.getLogger(Ticker.class);
  private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final int ROUNDS_PER_SECOND = 10;

  /** Even an idle recorder's clock and gauges are brought up to date so often. */
  private static final int ROUNDS_PER_ROLL_CALL = 300;

  private final long worker;
  private final Collection<Recorder> recorders;
  private long lastRoundWithTick;

  Ticker(long worker, Collection<Recorder> recorders) {
    this.worker = worker;
    this.recorders = recorders;
  }

  void runUntil(BooleanSupplier isStopped) {
    for (long round = 1; !isStopped.getAsBoolean(); round++) {
      try {
        tick(round);
      } catch (RuntimeException | Error e) {
        LOG.debug("Erebus missed one round of its periodic work", e);
      }
      LockSupport.parkNanos(PERIOD_NANOS);
    }
    // If the engine has failed, this is how recorders find out and switch themselves off.
    recorders.forEach(Recorder::requestTick);
  }

  private void tick(long round) {
    Input news = new Input(Native.tick(worker, CpuAllowance.add(0, System.nanoTime())));
    CpuAllowance.add(news.nextLong(), System.nanoTime());
    boolean isAsked = news.nextFlag();
    boolean isRollCall =
        news.nextFlag() || round % (isAsked ? ROUNDS_PER_SECOND : ROUNDS_PER_ROLL_CALL) == 0;
    // With no question, only the status shows how far a subtask has come, and only once a second.
    boolean wantsProgress = isAsked || round % ROUNDS_PER_SECOND == 0;
    boolean isIdle = round - lastRoundWithTick > ROUNDS_PER_SECOND;
    if (isIdle && !wantsProgress && !isRollCall) {
      return;
    }
    for (Recorder recorder : recorders) {
      if (isRollCall || recorder.hasNewTuples() || wantsProgress && recorder.hasOtherNews()) {
        recorder.requestTick();
        lastRoundWithTick = round;
      }
    }
  }
}
