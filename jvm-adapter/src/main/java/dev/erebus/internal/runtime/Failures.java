package dev.erebus.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.internal.bridge.Json;
import dev.erebus.internal.bridge.Native;
import dev.erebus.internal.record.BatchWriter;
import dev.erebus.internal.record.Buffers;
import java.util.Map;
import org.apache.flink.runtime.execution.Environment;
import org.jspecify.annotations.Nullable;

/** Hands the engine an exception of the job's, and keeps the worker running until it is written. */
public final class Failures implements Member {
  /** The side of an exception that came with no tuple. */
  public static final int NO_SIDE = -1;

  private Failures() {}

  /** Returns once it is in the channel, or the channel has been given up on. */
  public static void tell(
      Watch watch,
      Environment task,
      Map<String, Object> failure,
      int side,
      @Nullable Object tuple,
      long timestamp) {
    Failures member = new Failures();
    Worker worker = Worker.join(watch.run, task, member, member);
    try {
      note(worker, watch, failure, side, tuple, timestamp);
    } finally {
      worker.leave(member, member);
    }
  }

  /** Does not wait for the channel, as the task goes on. */
  public static void mention(
      Watch watch,
      Environment task,
      Map<String, Object> failure,
      int side,
      @Nullable Object tuple,
      long timestamp) {
    Worker worker = Worker.of(watch.run, task);
    if (worker != null) {
      note(worker, watch, failure, side, tuple, timestamp);
    }
  }

  private static void note(
      Worker worker,
      Watch watch,
      Map<String, Object> failure,
      int side,
      @Nullable Object tuple,
      long timestamp) {
    byte[] json = Json.of(failure).getBytes(UTF_8);
    if (side == NO_SIDE) {
      Native.noteFailure(worker.handle, json, side, null, null, null, null);
      return;
    }
    BatchWriter row = new BatchWriter(watch.inputs[side]);
    row.append(watch.afterUsersCode(tuple), timestamp);
    Buffers buffers = row.buffers();
    Native.noteFailure(
        worker.handle, json, side, buffers.bitmaps, buffers.ints, buffers.longs, buffers.texts);
  }

  @Override
  public boolean isFlushed(Worker owner) {
    return Native.hasToldFailures(owner.handle);
  }
}
