package dev.erebus.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.erebus.internal.bridge.Native;
import dev.erebus.internal.record.BatchWriter;
import dev.erebus.internal.runtime.Probe.Gap;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The probes of one operator subtask. It runs on the task's thread and never throws: a fault
 * switches it off, and the job goes on.
 */
public final class Recorder implements Member {
  private static final Logger LOG = LoggerFactory.getLogger(Recorder.class);
  private static final int FIRST_SAMPLES = 200;
  private static final long CONGESTION_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  final Watch watch;
  final UnreadableCount unreadables;
  final Origin origin = Origin.ofThisTask();

  /** Numbers rows. A later attempt starts above where an earlier one can have come to. */
  long arrivals = System.currentTimeMillis() << 20;

  private final EventTime time;
  private final List<Tap> taps = new CopyOnWriteArrayList<>();
  private final List<Buffer> buffers = new CopyOnWriteArrayList<>();
  private Runnable beforeSync = () -> {};
  private Runnable beforeTick = () -> {};
  private String task = "a task";
  private @Nullable Worker worker;
  private Probe[] probes = {};
  private @Nullable Environment environment;
  private @Nullable ProcessingTimeService timers;
  private volatile boolean isOn;
  private volatile boolean hasFailed;
  private volatile boolean isEndRequested;
  private volatile boolean isTickOnItsWay;
  private boolean isPaused;
  private boolean hasMemoryToGiveBack;

  // As the engine last heard them.
  private long toldWatermark = Long.MIN_VALUE;
  private long toldNewest = Long.MIN_VALUE;
  private long toldSettled;

  private long epoch;
  private long settled;
  private long reservedBytes;
  private int samplesDue = FIRST_SAMPLES;

  public Recorder(Watch watch) {
    this.watch = watch;
    unreadables = new UnreadableCount(watch.run);
    time = new EventTime(watch.run.timekeeping);
  }

  /** Opens one of the taps that the plan lists for the operator, such as "filtered". */
  public Tap tap(int side, String name) {
    return tap(side, name, 0);
  }

  public Tap tap(int side, String name, int reached) {
    Tap tap = new Tap(this, side, name, reached);
    taps.add(tap);
    add(tap);
    return tap;
  }

  /** Has it give back its memory when that is no longer used. */
  void add(Buffer buffer) {
    buffers.add(buffer);
  }

  public void open(Environment environment, ProcessingTimeService timers, MetricGroup operator) {
    this.environment = environment;
    this.timers = timers;
    try {
      MetricGroup group = operator.addGroup("erebus");
      group.gauge("off", (Gauge<Integer>) () -> hasFailed ? 1 : 0);
      group.gauge("unreadable", unreadables);
      TaskInfo info = environment.getTaskInfo();
      task = info.getTaskNameWithSubtasks();
      long restoredFrom = Objects.requireNonNullElse(Deployments.restoredFrom(environment), -1L);
      epoch = Math.max(restoredFrom, 0);
      worker = Worker.join(watch.run, environment, this);
      // By this the engine tells that two probes are of one attempt.
      long now = System.currentTimeMillis();
      Probe[] opened = new Probe[watch.inputs.length];
      for (int side = 0; side < opened.length; side++) {
        byte[] probe =
            Native.openProbe(
                worker().handle,
                watch.operator,
                side,
                info.getIndexOfThisSubtask(),
                info.getNumberOfParallelSubtasks(),
                info.getAttemptNumber(),
                restoredFrom,
                Deployments.idOf(environment),
                now);
        opened[side] = new Probe(worker().handle, probe);
        opened[side].addGauges(group);
      }
      probes = opened;
      isOn = true;
      followPause();
    } catch (RuntimeException | Error e) {
      report(e);
      switchOff(e);
    }
  }

  /** It has one from when it opens until it closes. */
  private Worker worker() {
    return requireNonNull(worker);
  }

  public boolean isOn() {
    return isOn;
  }

  /** True for the first tuples, and then for one after each tick. */
  public boolean takesSample() {
    return samplesDue > 0 && samplesDue-- > 0 && !isPaused;
  }

  /** Called for every tuple that arrives, recorded or not. */
  public void saw(long timestamp) {
    time.saw(timestamp);
  }

  /** The timestamp to record for a tuple that is passing now. */
  public long stamp(long timestamp) {
    return time.stamp(timestamp);
  }

  /** The timestamp to record for something that happens now, and has none of its own. */
  public long stampOfNow() {
    return time.stamp(Math.max(time.newest, time.watermark));
  }

  /** The number that the next row with an order of arrival will get. */
  public long nextArrival() {
    return arrivals;
  }

  /**
   * The keys, as text, for which questions wait to hear what the operator holds; null if none
   * waits. With {@code isLastDone}, all that was found for the last such keys has been recorded.
   */
  public @Nullable List<String> takeCensus(boolean isLastDone) {
    if (isLastDone) {
      taps.forEach(this::seal);
    }
    return probes[0].takeCensus(isLastDone);
  }

  /** Called once the operator has recorded all that this watermark makes it drop. */
  public void watermark(long timestamp) {
    time.watermark(timestamp);
  }

  public void checkpointBegins(long checkpoint) {
    sync();
    epoch = checkpoint;
    sync();
  }

  public void checkpointCompleted(long checkpoint) {
    settled = Math.max(settled, checkpoint);
  }

  /** Says that tuples with timestamps from first to last may have gone unrecorded. */
  public void lose(int side, long first, long last) {
    guarded(() -> probes[side].noteGap(Gap.UNRECORDED, first, last));
  }

  /**
   * The same for the tuples that a join has in the window with these bounds, and in no later one.
   */
  public void forgetWindow(int side, long first, long last) {
    guarded(() -> probes[side].noteGap(Gap.FORGOTTEN_WINDOW, first, last));
  }

  /**
   * Has this run whenever the batches are about to be sealed, to record what the operator holds.
   */
  public void beforeEachSync(Runnable action) {
    beforeSync = action;
  }

  /** Has this run at the start of each tick, for an operator that Flink tells us nothing of. */
  public void beforeEachTick(Runnable action) {
    beforeTick = action;
  }

  /** Asks for memory for bookkeeping, under the same cap as history, until the probes end. */
  public boolean reserve(long bytes) {
    boolean isGranted = isOn && Native.charge(worker().handle, false, bytes, 0);
    reservedBytes += isGranted ? bytes : 0;
    return isGranted;
  }

  /** Asks for memory for a tap's batch. {@code held} is as in {@link Native#charge}. */
  boolean reserveBatch(long bytes, long held) {
    return isOn && Native.charge(worker().handle, true, bytes, held);
  }

  void releaseBatch(long bytes) {
    try {
      if (worker != null) {
        Native.charge(worker.handle, true, -bytes, 0);
      }
    } catch (IllegalStateException e) {
      LOG.debug("Erebus's background worker has stopped, so its memory cap no longer applies", e);
    }
  }

  public boolean isRecording() {
    return isOn && !isPaused;
  }

  /** The input has ended. Flink stops our ticks from here on, so history is written now. */
  public void finish() {
    sync();
    time.hasInputEnded = true;
    end();
  }

  /** The last of a task's members to close waits, within bounds, for history to be written. */
  public void close() {
    end();
    if (worker != null) {
      worker.leave(requireNonNull(environment), this);
      worker = null;
    }
  }

  private void tick() {
    isTickOnItsWay = false;
    samplesDue = Math.max(samplesDue, 1);
    guarded(beforeTick);
    if (isEndRequested) {
      end();
    } else {
      sync();
      guarded(this::restBuffers);
      // A quiet stream fills no batch, so this is its only place to wait.
      guarded(this::awaitChannel);
    }
  }

  private void restBuffers() {
    boolean hasMore = false;
    for (Buffer buffer : buffers) {
      hasMore |= buffer.rest();
    }
    hasMemoryToGiveBack = hasMore;
  }

  /** Every batch has been sealed. */
  private void followPause() {
    boolean wasPaused = isPaused;
    for (Probe probe : probes) {
      isPaused = probe.isPaused;
    }
    if (isPaused != wasPaused) {
      buffers.forEach(Buffer::reset);
    }
  }

  private void end() {
    sync();
    guarded(this::endProbes);
    isOn = false;
    buffers.forEach(Buffer::reset);
  }

  private void endProbes() {
    for (Probe probe : probes) {
      probe.end();
    }
    Native.charge(worker().handle, false, -reservedBytes, 0);
  }

  /** Seals every batch, and only then says how far the subtask has come. */
  private void sync() {
    guarded(
        () -> {
          beforeSync.run();
          taps.forEach(this::seal);
          long now = System.currentTimeMillis();
          for (Probe probe : probes) {
            probe.advance(time, epoch, settled, now);
          }
          toldWatermark = time.watermark;
          toldNewest = time.newest;
          toldSettled = settled;
          followPause();
        });
  }

  void sealFull(Tap tap) {
    if (seal(tap)) {
      worker().wake();
      awaitChannel();
    }
  }

  private void awaitChannel() {
    while (Native.isCongested(worker().handle)
        && !isEndRequested
        && !Thread.currentThread().isInterrupted()) {
      worker().wake();
      LockSupport.parkNanos(CONGESTION_PAUSE_NANOS);
    }
  }

  private boolean seal(Tap tap) {
    tap.reportLosses();
    if (tap.firstSkipped <= tap.lastSkipped) {
      probes[tap.side].noteGap(Gap.PAUSED, tap.firstSkipped, tap.lastSkipped);
    }
    BatchWriter writer = tap.writer;
    return writer != null
        && writer.rows() > 0
        && probes[tap.side].push(tap.id(), tap.reached, writer);
  }

  /** Runs it while recording is on. If it throws, recording is switched off. */
  public void guarded(Runnable action) {
    try {
      if (isOn) {
        action.run();
      }
    } catch (RuntimeException | Error e) {
      switchOff(e);
    }
  }

  /** Stops recording for good, and has every answer say so. */
  public void switchOff(Throwable cause) {
    buffers.forEach(Buffer::reset);
    if (isOn) {
      report(cause);
      abandon(true);
    }
  }

  private void report(Throwable cause) {
    hasFailed = true;
    Faults.report(watch.run, "has stopped recording in " + task, cause);
  }

  // What follows is called by other threads. What they read of the task's own fields may be a
  // moment out of date, which at worst puts off a tick.

  /** Has the task seal its batches and say how far it has come, as soon as it is free. */
  public void requestTick() {
    if (isOn && !isTickOnItsWay) {
      isTickOnItsWay = true;
      try {
        requireNonNull(timers).registerTimer(0, due -> tick());
      } catch (IllegalStateException e) {
        LOG.debug("The task is closing, and will stop its own recording", e);
      }
    }
  }

  /** Asks the task to end its probes. */
  void requestEnd() {
    isEndRequested = true;
    requestTick();
  }

  /** Whether tuples have come that the next tick would hand on, or make room for a sample of. */
  boolean hasNewTuples() {
    return samplesDue == 0 || hasUnsealedTuples();
  }

  /** Whether a tick has anything else to tell or to tidy. */
  boolean hasOtherNews() {
    boolean hasNews =
        time.watermark != toldWatermark
            || time.newest != toldNewest
            || settled != toldSettled
            || hasMemoryToGiveBack;
    for (Tap tap : taps) {
      hasNews |= tap.firstSkipped <= tap.lastSkipped;
    }
    return hasNews;
  }

  /** Whether a batch holds tuples. It may be out of date, unless the task is stuck. */
  boolean hasUnsealedTuples() {
    for (Tap tap : taps) {
      BatchWriter writer = tap.writer;
      if (writer != null && writer.rows() > 0) {
        return true;
      }
    }
    return false;
  }

  /** Ends the probes without the task's help. */
  void abandon(boolean tuplesAreLost) {
    isOn = false;
    try {
      for (Probe probe : probes) {
        if (tuplesAreLost) {
          probe.noteGap(Gap.UNRECORDED, Long.MIN_VALUE, Long.MAX_VALUE);
        }
        probe.end();
      }
    } catch (IllegalStateException e) {
      LOG.debug(
          "Erebus's worker has stopped too, so these subtasks will count as not answering", e);
    }
  }

  @Override
  public boolean isFlushed(Worker owner) {
    for (Probe probe : probes) {
      if (!probe.end()) {
        return false;
      }
    }
    return true;
  }
}
