package dev.erebus;

import static java.util.Objects.requireNonNull;

import dev.erebus.internal.bridge.Json;
import dev.erebus.internal.record.RecordTypes;
import dev.erebus.internal.translate.OperatorDraft;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Describes a query in code, in place of a graph file. Add operators upstream first; {@code
 * output}, {@code attribute}, {@code window} and {@code key} describe the one added last.
 *
 * <pre>{@code
 * Translator translator = new GraphBuilder()
 *     .source("S").output(Reading.class)
 *     .filter("F", "S")
 *     .aggregate("A", "F").window(Duration.ofMinutes(1))
 *         .attribute("house", int.class).attribute("mean", double.class)
 *         .mapping("A", "house", "house")
 *     .sink("K", "A")
 *     .build();
 * }</pre>
 *
 * <p>A repeated or unknown name is refused at once with an {@link IllegalArgumentException}; {@link
 * #build} checks the rest. A builder is not thread-safe.
 */
public final class GraphBuilder {
  private final List<OperatorDraft> operators = new ArrayList<>();
  private final Map<String, List<String>> operatorsByStream = new HashMap<>();
  private final Map<String, Map<String, String>> mappingsByInput = new LinkedHashMap<>();

  private @Nullable OperatorDraft last;

  /** Starts with no operators. */
  public GraphBuilder() {}

  /** Adds a source, which needs an output. */
  public GraphBuilder source(String name) {
    return add(name, new OperatorDraft(name, "source"));
  }

  /** Adds a filter, which keeps attributes and timestamps. */
  public GraphBuilder filter(String name, String from) {
    return add(name, "filter", from);
  }

  /** Adds a map or flat map, which keeps timestamps and needs an output. */
  public GraphBuilder map(String name, String from) {
    return add(name, "map", from);
  }

  /** Adds a windowed aggregate, which needs a window and an output. */
  public GraphBuilder aggregate(String name, String from) {
    return add(name, "aggregate", from);
  }

  /**
   * Adds a window join, which needs a window and an output. Its inputs are {@code NAME.left} and
   * {@code NAME.right}.
   */
  public GraphBuilder join(String name, String left, String right) {
    OperatorDraft join = new OperatorDraft(name, "join");
    join.addInput("left", feeders(left));
    join.addInput("right", feeders(right));
    return add(name, join);
  }

  /** Adds an operator that keeps attributes and assigns new timestamps. */
  public GraphBuilder timestamps(String name, String from) {
    return add(name, "timestamps", from);
  }

  /** Adds an operator that may do anything to timestamps, and to attributes with no mapping. */
  public GraphBuilder opaque(String name, String from) {
    return add(name, "opaque", from);
  }

  /** Adds a sink. */
  public GraphBuilder sink(String name, String from) {
    return add(name, "sink", from);
  }

  /**
   * Names the union of streams that have the same attributes, for later operators to read from. It
   * is not an operator itself, and has no input to translate for.
   */
  public GraphBuilder union(String name, String first, String... others) {
    List<String> all = new ArrayList<>(feeders(first));
    for (String other : others) {
      all.addAll(feeders(other));
    }
    nameStream(name, all);
    last = null;
    return this;
  }

  /**
   * Takes output attributes from the fields of a class, other than static and transient ones. A
   * type with none of its own, such as {@code String}, gives the one attribute {@code value}.
   */
  public GraphBuilder output(Class<?> tuple) {
    Object spelt = RecordTypes.spell(requireNonNull(tuple, "tuple"));
    last().addOutput(spelt instanceof Map ? (Map<?, ?>) spelt : Map.of("value", spelt));
    return this;
  }

  /**
   * Adds one output attribute.
   *
   * @param type such as {@code int.class}, {@code String[].class} for a list, or a class with
   *     fields; with one that predicates cannot use, the attribute is unknown
   */
  public GraphBuilder attribute(String name, Type type) {
    Object spelt = RecordTypes.spell(requireNonNull(type, "type"));
    last().addOutput(Map.of(requireNonNull(name, "name"), spelt));
    return this;
  }

  /** Sets a tumbling window. */
  public GraphBuilder window(Duration size) {
    return window(size, size);
  }

  /** Sets a sliding window. */
  public GraphBuilder window(Duration size, Duration slide) {
    return window(size, slide, Duration.ZERO);
  }

  /** Sets a window that starts at {@code offset} plus each multiple of {@code slide}. */
  public GraphBuilder window(Duration size, Duration slide, Duration offset) {
    last().setWindow(size.toMillis(), slide.toMillis(), offset.toMillis());
    return this;
  }

  /**
   * Adds a pair of attributes that a join requires to be equal. A mapping from either then holds
   * for the other.
   */
  public GraphBuilder key(String left, String right) {
    last().addKey(requireNonNull(left, "left"), requireNonNull(right, "right"));
    return this;
  }

  /**
   * Says how an output attribute follows from one input's attributes. A condition on an attribute
   * with no mapping is ignored upstream, even if the input has one of the same name.
   *
   * @param input an operator, or a side of one such as {@code J1.right}
   * @param expression in the language of predicates, such as {@code round(usage)}
   */
  public GraphBuilder mapping(String input, String attribute, String expression) {
    Map<String, String> mappings = mappingsByInput.get(input);
    if (mappings == null) {
      throw new IllegalArgumentException(
          "no input is named " + input + "; so far there are " + mappingsByInput.keySet());
    }
    mappings.put(requireNonNull(attribute, "attribute"), requireNonNull(expression, "expression"));
    return this;
  }

  /** Returns the text of a graph file, as {@code erebus translate --graph} reads. */
  public String toJson() {
    return operators.stream()
        .map(operator -> Json.of(operator.written()))
        .collect(Collectors.joining(",\n  ", "{\"version\":1,\"operators\":[\n  ", "]}\n"));
  }

  /**
   * Returns a translator for the graph as it is now.
   *
   * @throws IllegalArgumentException if it is not a valid graph
   */
  public Translator build() {
    return Translator.of(toJson());
  }

  private GraphBuilder add(String name, String kind, String from) {
    OperatorDraft operator = new OperatorDraft(name, kind);
    operator.addInput(null, feeders(from));
    return add(name, operator);
  }

  private GraphBuilder add(String name, OperatorDraft operator) {
    nameStream(name, List.of(requireNonNull(name, "name")));
    operators.add(operator);
    last = operator;
    mappingsByInput.putAll(operator.mappings());
    return this;
  }

  private void nameStream(String name, List<String> feeders) {
    if (operatorsByStream.putIfAbsent(requireNonNull(name, "name"), feeders) != null) {
      throw new IllegalArgumentException("the name " + name + " is already taken");
    }
  }

  private List<String> feeders(String stream) {
    List<String> feeders = operatorsByStream.get(stream);
    if (feeders == null) {
      throw new IllegalArgumentException(
          "no operator or union is named " + stream + "; add it before those that read from it");
    }
    return feeders;
  }

  private OperatorDraft last() {
    if (last == null) {
      throw new IllegalArgumentException(
          "add an operator before describing it; a union has nothing of its own");
    }
    return last;
  }
}
