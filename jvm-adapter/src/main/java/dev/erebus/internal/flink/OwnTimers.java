package dev.erebus.internal.flink;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import org.apache.flink.api.common.operators.ProcessingTimeService.ProcessingTimeCallback;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.streaming.runtime.tasks.TimerService;
import org.apache.flink.util.clock.Clock;
import org.jspecify.annotations.Nullable;

/**
 * The timers that a user's operator or function sets with its {@link ProcessingTimeService}, as one
 * does that gives its tuples in batches. They are in no keyed state, so they are noted as they are
 * set. The task's thread sets them, and the worker's reads them.
 */
final class OwnTimers implements TimerService {
  private static final int SLOTS = 16;

  private static final String WRAPPER = "processingTimeCallbackWrapper";

  private final TimerService tasks;
  private final AtomicReferenceArray<Timer> slots = new AtomicReferenceArray<>(SLOTS);

  /** The last due of the timers that found no slot. It counts as set, even if it is cancelled. */
  private volatile @Nullable Timer unslotted;

  /** The thread that is setting a timer for the user's code. Flink and Erebus set timers too. */
  private volatile @Nullable Thread settingOwn;

  // The last class of callback that was found to be the user's, and the last that was not.
  private volatile @Nullable Class<?> usersCallback;
  private volatile @Nullable Class<?> othersCallback;

  private OwnTimers(TimerService tasks) {
    this.tasks = tasks;
  }

  /** Follows an operator's service, which wraps each callback and then hands it to the task's. */
  @SuppressWarnings("unchecked")
  static OwnTimers of(ProcessingTimeService service) {
    OwnTimers timers = new OwnTimers((TimerService) Reflection.get(service, "timerService"));
    Function<Object, Object> wrapper = (Function<Object, Object>) Reflection.get(service, WRAPPER);
    Reflection.set(service, WRAPPER, wrapper.compose(timers::meet));
    Reflection.set(service, "timerService", timers);
    return timers;
  }

  private Object meet(Object callback) {
    Class<?> type = callback.getClass();
    if (type == usersCallback || type != othersCallback && Functions.isUsers(callback)) {
      usersCallback = type;
      settingOwn = Thread.currentThread();
    } else {
      othersCallback = type;
    }
    return callback;
  }

  /** When the next is due, or null if none is set. */
  @Nullable Long next() {
    long now = getCurrentProcessingTime();
    Timer other = unslotted;
    Long next = other != null && other.dueAfter(now) >= now ? other.dueAfter(now) : null;
    for (int at = 0; at < SLOTS; at++) {
      Timer timer = slots.get(at);
      if (timer != null && !timer.future.isDone() && (next == null || timer.dueAfter(now) < next)) {
        next = timer.dueAfter(now);
      }
    }
    return next;
  }

  private ScheduledFuture<?> note(ScheduledFuture<?> future, long due, long period) {
    if (settingOwn != Thread.currentThread()) {
      return future;
    }
    settingOwn = null;
    Timer timer = new Timer(future, due, period);
    for (int at = 0; at < SLOTS; at++) {
      if (slots.get(at) == null || slots.get(at).future.isDone()) {
        slots.set(at, timer);
        return future;
      }
    }
    if (unslotted == null || period > 0 || unslotted.period == 0 && due > unslotted.due) {
      unslotted = timer;
    }
    return future;
  }

  @Override
  public ScheduledFuture<?> registerTimer(long due, ProcessingTimeCallback callback) {
    return note(tasks.registerTimer(due, callback), due, 0);
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(
      ProcessingTimeCallback callback, long delay, long period) {
    long due = getCurrentProcessingTime() + delay;
    return note(tasks.scheduleAtFixedRate(callback, delay, period), due, period);
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(
      ProcessingTimeCallback callback, long delay, long period) {
    long due = getCurrentProcessingTime() + delay;
    return note(tasks.scheduleWithFixedDelay(callback, delay, period), due, period);
  }

  @Override
  public long getCurrentProcessingTime() {
    return tasks.getCurrentProcessingTime();
  }

  @Override
  public Clock getClock() {
    return tasks.getClock();
  }

  @Override
  public CompletableFuture<Void> quiesce() {
    return tasks.quiesce();
  }

  @Override
  public boolean isTerminated() {
    return tasks.isTerminated();
  }

  @Override
  public void shutdownService() {
    tasks.shutdownService();
  }

  @Override
  public boolean shutdownServiceUninterruptible(long timeoutMillis) {
    return tasks.shutdownServiceUninterruptible(timeoutMillis);
  }

  private static final class Timer {
    final ScheduledFuture<?> future;
    final long due;

    /** The time between its firings, or zero if it fires once. */
    final long period;

    Timer(ScheduledFuture<?> future, long due, long period) {
      this.future = future;
      this.due = due;
      this.period = period;
    }

    long dueAfter(long now) {
      return period == 0 || now <= due ? due : now + Math.floorMod(due - now, period);
    }
  }
}
