package dev.erebus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.erebus.internal.bridge.Input;
import dev.erebus.internal.bridge.NativeLibrary;
import dev.erebus.internal.bridge.NativeTranslation;
import dev.erebus.internal.translate.Handle;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Translates a predicate on a query's results into one for each operator upstream. It needs no
 * Flink, and nothing but this jar on the class path.
 *
 * <pre>{@code
 * TranslatedPredicate atF3 = Translator.of(graphJson).translate("plugUsage < 30").at("F3");
 * atF3.text();         // round(usage) < 30
 * atF3.test(reading);  // could it have led to such a result?
 * }</pre>
 *
 * <p>A translator and all that it returns are immutable and thread-safe, and need no closing.
 *
 * @see GraphBuilder
 */
public final class Translator {
  private final Handle graph;
  private final List<String> inputs;

  private Translator(Input opened) {
    graph = new Handle(opened.nextLong());
    inputs = opened.nextTexts();
  }

  /**
   * Reads the text of a graph file, such as {@code erebus graph --format json} prints.
   *
   * @throws IllegalArgumentException if it is not a valid graph
   * @throws IllegalStateException if the native library cannot be loaded
   */
  public static Translator of(String graphJson) {
    byte[] json = requireNonNull(graphJson, "graphJson").getBytes(UTF_8);
    NativeLibrary.loadWithoutLogging(System.getProperty("erebus.native.dir"));
    return new Translator(new Input(NativeTranslation.openGraph(json)));
  }

  /** Returns the names of the operators' inputs, upstream first: {@code F3}, {@code J1.left}. */
  public List<String> inputs() {
    return inputs;
  }

  /**
   * Translates a SQL condition on what reaches the one sink that it fits. A date that names no zone
   * is in UTC.
   *
   * @throws IllegalArgumentException if it is not valid, with the position of the fault, or if it
   *     fits several sinks
   */
  public Translation translate(String predicate) {
    return open(predicate, null);
  }

  /**
   * Translates a SQL condition on the output of an operator, or on what reaches a sink.
   *
   * @throws IllegalArgumentException if it is not valid, or there is no such operator
   */
  public Translation translate(String predicate, String operator) {
    return open(predicate, requireNonNull(operator, "operator").getBytes(UTF_8));
  }

  private Translation open(String predicate, byte @Nullable [] operator) {
    byte[] text = requireNonNull(predicate, "predicate").getBytes(UTF_8);
    long opened = graph.use(handle -> NativeTranslation.openTranslation(handle, text, operator));
    return new Translation(new Handle(opened), inputs);
  }
}
