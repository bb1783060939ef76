package dev.erebus.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.internal.bridge.Native;
import dev.erebus.internal.bridge.NativeLibrary;
import dev.erebus.internal.bridge.NativeLog;
import dev.erebus.internal.channel.Channel;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.flink.util.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A run's presence in one JVM: the engine's worker, and the one thread that does its I/O. */
final class Worker {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final long LONGEST_FLUSH_MILLIS = 30_000;
  private static final long LAST_TICK_MILLIS = 1_000;
  private static final long RETRY_MILLIS = 1_000;

  /** The engine reads predicates on this stack, and a native overflow would end the JVM. */
  private static final long STACK_BYTES = 16 << 20;

  /**
   * A task closes its chained operators one after another on its own thread. They share a deadline,
   * since Flink kills the TaskManager of a task that is slow to cancel.
   */
  private static final ThreadLocal<Long> FLUSH_DEADLINE =
      ThreadLocal.withInitial(() -> deadlineIn(LONGEST_FLUSH_MILLIS));

  /** By run id. It also guards each worker's start and stop. */
  private static final Map<String, Worker> RUNNING = new HashMap<>();

  final long handle;
  private final Run run;
  private final Channel channel;
  private final Courier courier;
  private final Janitor janitor;
  private final Thread thread = new Thread(null, this::serve, "erebus-channel", STACK_BYTES);
  private final Thread shutdownHook = new Thread(this::flushAll, "erebus-shutdown");
  private final Set<Member> members = ConcurrentHashMap.newKeySet();
  private final Set<Member> awaitingFlush = ConcurrentHashMap.newKeySet();
  private volatile boolean isStopped;

  private Worker(Run run) {
    this.run = run;
    NativeLibrary.load(run.nativeDirectory);
    String name = UUID.randomUUID().toString().substring(0, 13);
    handle = Native.openWorker(run.plan, name.getBytes(UTF_8));
    channel = run.channel.open(run.nativeDirectory);
    courier = new Courier(handle, channel, run.id);
    janitor = new Janitor(handle, channel, courier::noteProgress);
    thread.setDaemon(true);
    thread.start();
    changeHook(() -> Runtime.getRuntime().addShutdownHook(shutdownHook));
  }

  static Worker join(Run run, Member member) {
    synchronized (RUNNING) {
      Worker worker = RUNNING.get(run.id);
      if (worker == null || worker.isStopped) {
        worker = new Worker(run);
        RUNNING.put(run.id, worker);
      }
      worker.members.add(member);
      return worker;
    }
  }

  /** Waits for the member's last word to be written. The last one to leave stops the worker. */
  void leave(Member member) {
    awaitFlush(List.of(member));
    synchronized (RUNNING) {
      members.remove(member);
      if (members.isEmpty()) {
        RUNNING.remove(run.id, this);
        isStopped = true;
        thread.interrupt();
        // The thread may be hung on a mount for good, and must not keep history alive.
        Native.closeWorker(handle);
        changeHook(() -> Runtime.getRuntime().removeShutdownHook(shutdownHook));
      }
    }
  }

  /** As the JVM ends: returns once no worker writes to that channel any more. */
  static void stopAllOn(String location) {
    List<Worker> all;
    synchronized (RUNNING) {
      all = List.copyOf(RUNNING.values());
    }
    for (Worker worker : all) {
      if (worker.run.channel.toString().equals(location)) {
        worker.flushAll();
        worker.isStopped = true;
        worker.wake();
        await(() -> !worker.thread.isAlive(), deadlineIn(LAST_TICK_MILLIS));
      }
    }
  }

  void wake() {
    LockSupport.unpark(thread);
  }

  private static void changeHook(Runnable change) {
    try {
      change.run();
    } catch (IllegalStateException e) {
      LOG.debug("The JVM is shutting down already", e);
    }
  }

  /** Ctrl-C stops the JVM without closing any task. */
  private void flushAll() {
    List<Recorder> all = membersOf(Recorder.class);
    all.forEach(Recorder::requestEnd);
    await(() -> all.stream().noneMatch(Recorder::isOn), deadlineIn(LAST_TICK_MILLIS));
    for (Recorder stuck : all) {
      if (stuck.isOn()) {
        stuck.abandon(this, stuck.hasUnsealedTuples());
      }
    }
    membersOf(Monitor.class).forEach(Monitor::end);
    awaitFlush(List.copyOf(members));
  }

  private <T> List<T> membersOf(Class<T> kind) {
    return members.stream().filter(kind::isInstance).map(kind::cast).collect(Collectors.toList());
  }

  private void awaitFlush(List<Member> ended) {
    awaitingFlush.addAll(ended);
    wake();
    BooleanSupplier isFlushed = () -> ended.stream().noneMatch(awaitingFlush::contains);
    await(() -> isFlushed.getAsBoolean() || isStopped || courier.isStuck(), FLUSH_DEADLINE.get());
    if (!isFlushed.getAsBoolean() && !isStopped) {
      LOG.warn("Erebus could not write all history to {}; answers will say so", run.channel);
    }
    awaitingFlush.removeAll(ended);
  }

  private static long deadlineIn(long millis) {
    return System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
  }

  /** Cancelling a job interrupts its tasks, and that is just when their history must be written. */
  private static void await(BooleanSupplier condition, long deadline) {
    boolean wasInterrupted = false;
    while (!condition.getAsBoolean() && System.nanoTime() - deadline < 0) {
      wasInterrupted |= Thread.interrupted();
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void serve() {
    try {
      boolean isFailing = false;
      while (!isStopped) {
        long pauseMillis = RETRY_MILLIS;
        try {
          pauseMillis = courier.exchange(membersOf(Monitor.class));
          awaitingFlush.removeIf(member -> member.isFlushed(this));
          if (isFailing) {
            LOG.info("Erebus can use the channel {} again", run.channel);
          }
          isFailing = false;
        } catch (IOException e) {
          if (!isFailing && !isStopped) {
            LOG.warn(
                "Erebus cannot use the channel {}, and will keep trying: {}",
                run.channel,
                e.toString());
          }
          isFailing = true;
        }
        // A task that is closing must not wait for it.
        if (!isStopped && awaitingFlush.isEmpty() && janitor.work()) {
          pauseMillis = 0;
        }
        NativeLog.drain();
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pauseMillis));
      }
    } catch (RuntimeException | Error e) {
      if (!isStopped) {
        Faults.report(run, "has stopped answering", e);
      }
    } finally {
      isStopped = true;
      Native.closeWorker(handle);
      IOUtils.closeQuietly(channel);
      NativeLog.drain();
    }
  }
}
