package dev.erebus.tests.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The steps that a trial has handed to one source, and how far that has read them. */
final class Feed {
  private final List<Step> steps = new ArrayList<>();
  private CompletableFuture<Void> grown = new CompletableFuture<>();
  private int position;

  synchronized void add(Step step) {
    steps.add(step);
    grown.complete(null);
  }

  /** Null if there is none yet. */
  synchronized Step next() {
    return isDrained() ? null : steps.get(position++);
  }

  synchronized boolean isDrained() {
    return position == steps.size();
  }

  synchronized int position() {
    return position;
  }

  synchronized CompletableFuture<Void> available() {
    if (isDrained() && grown.isDone()) {
      grown = new CompletableFuture<>();
    }
    return grown;
  }
}
