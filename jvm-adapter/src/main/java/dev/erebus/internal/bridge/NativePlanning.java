package dev.erebus.internal.bridge;

import dev.erebus.internal.capture.Captures;

/** The Rust library's entry points for submitting a job, under the rules of {@link Native}. */
public final class NativePlanning {
  private NativePlanning() {}

  /**
   * Checks what was read from a job, and returns the plan that its workers run by.
   *
   * @param mappings the content of the file of mappings
   * @param functions a request for each operator that is to be analysed
   */
  public static native byte[] plan(
      byte[] draft, byte[] mappings, byte[] functions, Captures captures);

  /**
   * Takes a job in which nothing is redacted, as {@link #plan} does, and returns what has to be:
   * the number of secret keys, each key, and then for each attribute the operator, the number of
   * its output and its dotted path. A number is an int, and a text is its length and then UTF-8.
   *
   * @param names those of {@code erebus.redact}, as a JSON list
   */
  public static native byte[] redaction(
      byte[] draft, byte[] mappings, byte[] functions, Captures captures, byte[] names);

  /** For each operator of the draft, 1 if it needs probes, and 2 if they also record results. */
  public static native byte[] watchedOperators(byte[] plan);

  /**
   * For each operator of the draft, 1 if its code may change an input tuple, and 0 if it cannot.
   */
  public static native byte[] mayChangeInputs(byte[] plan);

  /** For each operator of the draft, 1 if it has a mapping to check, and 0 if it has none. */
  public static native byte[] haveMappings(byte[] plan);

  /** Throws if what was inferred does not hold where the default locale has this language. */
  public static native void requireLocale(byte[] plan, byte[] language);

  /** The graph file. */
  public static native byte[] graph(byte[] plan);

  /** The ordinal of a {@code Timekeeping}. */
  public static native int timekeeping(byte[] plan);
}
