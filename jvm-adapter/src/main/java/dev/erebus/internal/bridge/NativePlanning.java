package dev.erebus.internal.bridge;

/** The Rust library's entry points for submitting a job, under the rules of {@link Native}. */
public final class NativePlanning {
  private NativePlanning() {}

  /**
   * Checks what was read from a job. For an {@link Input}: the plan that its workers run by, the
   * graph file, and the orders.
   *
   * @param operators the engine's {@code Description} of each
   * @param mappings the content of the file of mappings
   * @param functions a request for each operator that is to be analysed
   * @param captures the {@code Captures} that the library asks for classes and values
   */
  public static native byte[] plan(
      byte[] draft, byte[] operators, byte[] mappings, byte[] functions, Object captures);

  /**
   * Takes a job in which nothing is redacted, as {@link #plan} does, and returns what has to be:
   * for an {@link Input}: a list of the secret keys, and a list with the operator, the number of
   * the output and the dotted path of each attribute.
   *
   * @param names those of {@code erebus.redact}, as a JSON list
   */
  public static native byte[] redaction(
      byte[] draft,
      byte[] operators,
      byte[] mappings,
      byte[] functions,
      Object captures,
      byte[] names);

  /**
   * What a class file names, for an {@link Input}, as the bytecode crate's {@code References}. Null
   * if it is no class file.
   */
  public static native byte[] references(byte[] classFile);
}
