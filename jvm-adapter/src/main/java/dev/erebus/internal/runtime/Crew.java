package dev.erebus.internal.runtime;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Members whose last words are waited for together. A task closes its operators one after another,
 * so it waits once, after the last, and one round with the channel serves them all.
 */
final class Crew {
  private final Set<Member> present = new HashSet<>();
  private final Collection<Member> unflushed = new ConcurrentLinkedQueue<>();
  private volatile @Nullable Thread waiter;

  synchronized void add(Member member) {
    present.add(member);
    unflushed.add(member);
  }

  /** Returns whether it was the last to leave. */
  synchronized boolean remove(Member member) {
    return present.remove(member) && present.isEmpty();
  }

  Collection<Member> unflushed() {
    return unflushed;
  }

  void wakeWhenFlushed(Thread thread) {
    waiter = thread;
  }

  /** Called by the worker's thread, after each exchange with the channel. */
  void noteFlushed(Worker owner) {
    unflushed.removeIf(member -> member.isFlushed(owner));
    if (isFlushed()) {
      LockSupport.unpark(waiter);
    }
  }

  boolean isFlushed() {
    return unflushed.isEmpty();
  }
}
