package dev.erebus.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.internal.bridge.Native;
import dev.erebus.internal.bridge.NativeLibrary;
import dev.erebus.internal.bridge.NativeLog;
import dev.erebus.internal.bridge.Unloadable;
import dev.erebus.internal.channel.Channel;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A run's presence in one TaskManager: the engine's worker, a thread for its I/O and one for ticks.
 */
final class Worker {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

  /** Flink kills the TaskManager of a task that is slow to cancel. */
  private static final long LONGEST_FLUSH_MILLIS = 30_000;

  private static final long WAITING_POLL_MILLIS = 50;
  private static final long LAST_TICK_MILLIS = 1_000;
  private static final long RETRY_MILLIS = 1_000;

  /** The engine reads predicates on this stack, and a native overflow would end the JVM. */
  private static final long STACK_BYTES = 16 << 20;

  /** By {@link #key}. It also guards each worker's start and stop. */
  private static final Map<Object, Worker> RUNNING = new HashMap<>();

  final long handle;
  final Monitors monitors;
  private final Object key;
  private final Run run;
  private final Channel channel;
  private final Courier courier;
  private final Janitor janitor;
  private final Thread thread = new Thread(null, this::serve, "erebus-channel", STACK_BYTES);
  private final Thread shutdownHook = new Thread(this::flushAll, "erebus-shutdown");
  private final Thread ticks = new Thread(this::tick, "erebus-ticks");
  private final Map<Object, Crew> crews = new ConcurrentHashMap<>();
  private final List<Recorder> recorders = new CopyOnWriteArrayList<>();
  private final Set<Crew> awaitingFlush = ConcurrentHashMap.newKeySet();
  private boolean isFailing;
  private long nextExchangeAt;
  private volatile boolean isStopped;
  private volatile boolean hasLeftChannel;
  private volatile @Nullable Thread lastToLeave;

  private Worker(Object key, Run run) {
    this.key = key;
    this.run = run;
    byte[] language = Locale.getDefault().getLanguage().getBytes(UTF_8);
    String name = UUID.randomUUID().toString().substring(0, 13);
    handle = Native.openWorker(run.plan(), name.getBytes(UTF_8), language);
    monitors = new Monitors();
    channel = run.channel.open();
    courier = new Courier(handle, channel, run.id);
    janitor = new Janitor(handle, channel, this::exchangeIfDue, () -> isStopped);
    for (Thread each : List.of(thread, ticks)) {
      each.setDaemon(true);
      each.start();
    }
    changeHook(() -> Runtime.getRuntime().addShutdownHook(shutdownHook));
  }

  /** Adds a member of the task that has this environment. */
  static Worker join(Run run, Environment task, Member member) {
    return join(run, task, task, member);
  }

  /**
   * Adds a member to the run's worker in the TaskManager of that environment, and makes the worker
   * if need be. {@code task} is any object that stands for the member's task.
   */
  static Worker join(Run run, Environment environment, Object task, Member member) {
    Object key = key(run, environment);
    synchronized (RUNNING) {
      Worker worker = RUNNING.get(key);
      if (worker == null || worker.isStopped) {
        loadLibrary(run, environment);
        worker = new Worker(key, run);
        RUNNING.put(key, worker);
      }
      worker.crews.computeIfAbsent(task, unused -> new Crew()).add(member);
      if (member instanceof Recorder) {
        worker.recorders.add((Recorder) member);
      } else if (member instanceof Monitor) {
        worker.monitors.add((Monitor) member);
      }
      return worker;
    }
  }

  private static void loadLibrary(Run run, Environment environment) {
    try {
      NativeLibrary.load(run.nativeDirectory);
    } catch (Unloadable e) {
      OffNotice.ofTaskManager(run, environment.getJobInfo().getJobName(), e.toString()).leave();
      throw e;
    }
  }

  /** A mini cluster may have several TaskManagers in one JVM. */
  private static Object key(Run run, Environment environment) {
    return List.of(run.id, environment.getTaskManagerInfo());
  }

  /** The run's worker, or null if no task of the run is in that environment's TaskManager. */
  static @Nullable Worker of(Run run, Environment environment) {
    synchronized (RUNNING) {
      return RUNNING.get(key(run, environment));
    }
  }

  /**
   * The last member of a task waits for the last words of them all to be written. The last task to
   * leave stops the worker.
   */
  void leave(Object task, Member member) {
    recorders.remove(member);
    Crew crew = crews.get(task);
    if (crew == null || !crew.remove(member)) {
      return;
    }
    awaitFlush(crew);
    synchronized (RUNNING) {
      crews.remove(task);
      if (!crews.isEmpty()) {
        return;
      }
      RUNNING.remove(key, this);
      stop();
      thread.interrupt();
      // The thread may be hung on a mount for good, and must not keep history alive.
      Native.close(handle);
      changeHook(() -> Runtime.getRuntime().removeShutdownHook(shutdownHook));
    }
    awaitLastWrite();
  }

  /** Whoever hears that the job has ended may delete its channel, or close its class loader. */
  private void awaitLastWrite() {
    lastToLeave = Thread.currentThread();
    await(() -> hasLeftChannel, deadlineIn(LAST_TICK_MILLIS));
  }

  private void stop() {
    isStopped = true;
    LockSupport.unpark(ticks);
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
        worker.stop();
        worker.wake();
        worker.awaitLastWrite();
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
    List<Recorder> all = List.copyOf(recorders);
    all.forEach(Recorder::requestEnd);
    await(() -> all.stream().noneMatch(Recorder::isOn), deadlineIn(LAST_TICK_MILLIS));
    for (Recorder stuck : all) {
      if (stuck.isOn()) {
        stuck.abandon(stuck.hasUnsealedTuples());
      }
    }
    monitors.endAll();
    Crew everyone = new Crew();
    crews.values().forEach(crew -> crew.unflushed().forEach(everyone::add));
    awaitFlush(everyone);
  }

  private void awaitFlush(Crew crew) {
    crew.wakeWhenFlushed(Thread.currentThread());
    awaitingFlush.add(crew);
    wake();
    await(
        () -> crew.isFlushed() || isStopped || courier.isStuck(), deadlineIn(LONGEST_FLUSH_MILLIS));
    if (!crew.isFlushed() && !isStopped) {
      LOG.warn("Erebus could not write all history to {}; answers will say so", run.channel);
    }
    awaitingFlush.remove(crew);
  }

  private static long deadlineIn(long millis) {
    return System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
  }

  /** Cancelling a job interrupts its tasks, and that is just when their history must be written. */
  private static void await(BooleanSupplier condition, long deadline) {
    boolean wasInterrupted = false;
    while (!condition.getAsBoolean() && System.nanoTime() - deadline < 0) {
      wasInterrupted |= Thread.interrupted();
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(WAITING_POLL_MILLIS));
    }
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void tick() {
    new Ticker(handle, recorders).runUntil(() -> isStopped);
  }

  /** One round with the channel. Returns the milliseconds to wait before the next. */
  private long exchange() {
    long pauseMillis = RETRY_MILLIS;
    try {
      pauseMillis = courier.exchange(monitors);
      awaitingFlush.forEach(crew -> crew.noteFlushed(this));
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
    nextExchangeAt = deadlineIn(pauseMillis);
    return pauseMillis;
  }

  /** Neither a question nor a task that is closing has to wait for a long sweep. */
  private void exchangeIfDue() {
    if (System.nanoTime() - nextExchangeAt >= 0 || !awaitingFlush.isEmpty()) {
      exchange();
    }
  }

  private void serve() {
    try {
      while (!isStopped) {
        long pauseMillis = exchange();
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
      stop();
      Native.close(handle);
      IOUtils.closeQuietly(channel);
      NativeLog.drain();
      hasLeftChannel = true;
      LockSupport.unpark(lastToLeave);
    }
  }
}
