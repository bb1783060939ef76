package dev.erebus.internal.plan;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A result that a test described, and what became of the job that was executed last. */
public final class Expected {
  private final int index;
  private final String predicate;
  private @Nullable String operator;
  private boolean hasRun;
  private volatile @Nullable RunReader run;
  private volatile String whyNoRun =
      "no job has been executed since; call expect(), then execute() on the attached environment,"
          + " and then assert";

  Expected(int index, String predicate) {
    this.index = index;
    this.predicate = predicate;
  }

  public void chooseOperator(String reference) {
    Objects.requireNonNull(reference, "operator");
    if (hasRun) {
      throw error("of() must come before execute()", null);
    }
    operator = reference;
  }

  /** Returns the text answer unless the verdict is the one that is wanted. */
  public Optional<String> judge(boolean wantsMet) {
    RunReader last = run;
    if (last == null) {
      throw error(whyNoRun, null);
    }
    try {
      return last.judge(index, wantsMet);
    } catch (IllegalArgumentException e) {
      throw error(e.getMessage(), null);
    } catch (IOException e) {
      throw error(e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw error("interrupted while waiting for the job", e);
    }
  }

  void noteWatched(RunReader watched) {
    hasRun = true;
    run = watched;
  }

  void noteUnwatched(String why) {
    whyNoRun = why;
    run = null;
  }

  Map<String, Object> describe() {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("predicate", predicate);
    json.put("of", operator);
    json.put("is_inherited", hasRun);
    return json;
  }

  private IllegalStateException error(@Nullable String why, @Nullable Exception cause) {
    return new IllegalStateException("Erebus: expect(\"" + predicate + "\"): " + why, cause);
  }
}
