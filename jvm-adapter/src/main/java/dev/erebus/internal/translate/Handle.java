package dev.erebus.internal.translate;

import dev.erebus.internal.bridge.Native;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;

/**
 * Owns a native graph or translation. Making a handle frees those that have been collected.
 *
 * <p>A {@link java.lang.ref.Cleaner} would not do: its thread holds the action, hence our class
 * loader, hence any translator in a static field of that loader, which is then never collected.
 */
public final class Handle {
  private static final ReferenceQueue<Handle> COLLECTED = new ReferenceQueue<>();
  private static final Map<Reference<Handle>, Long> OPEN = new ConcurrentHashMap<>();

  private final long number;

  public Handle(long number) {
    this.number = number;
    OPEN.put(new PhantomReference<>(this, COLLECTED), number);
    for (Reference<?> gone = COLLECTED.poll(); gone != null; gone = COLLECTED.poll()) {
      Native.close(OPEN.remove(gone));
    }
  }

  /** Keeps the native object alive for the length of the call. */
  public <T> T use(LongFunction<T> call) {
    try {
      return call.apply(number);
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
