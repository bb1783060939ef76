package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Fate.Reason;
import dev.erebus.tests.generated.Flow.Order;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A filter, a map, a flatMap or a process function with no key. */
final class Stateless extends Operator {
  /** The ways in which one may differ from a pure function that builds new tuples. */
  enum Trait {
    CHANGES_INPUT,
    /** It gives the very object that it took. */
    PASSES_INPUT,
    CHANGES_KEY,
    SENDS_ASIDE
  }

  private final String kind;
  private final UnaryOperator<DataStream<Item>> code;
  private final Function<Row, List<Part>> model;
  private final Set<Trait> traits;
  private Predicate<Row> throwsOn = row -> false;

  Stateless(
      String kind,
      String description,
      UnaryOperator<DataStream<Item>> code,
      Function<Row, List<Part>> model,
      Trait... traits) {
    super(description);
    this.kind = kind;
    this.code = code;
    this.model = model;
    this.traits = Set.of(traits);
  }

  Stateless throwingOn(Predicate<Row> poison) {
    throwsOn = poison;
    return this;
  }

  boolean changesInput() {
    return traits.contains(Trait.CHANGES_INPUT);
  }

  @Override
  String kind() {
    return kind;
  }

  @Override
  DataStream<Item> addTo(List<DataStream<Item>> streams) {
    return code.apply(streams.get(0));
  }

  @Override
  State start(Model.Effects effects) {
    return (side, tuple) -> {
      List<Part> parts = model.apply(tuple.row());
      if (throwsOn.test(tuple.row())) {
        effects.drop(side, Reason.FAILED, tuple, couldGive(side, tuple));
      } else {
        Reason ifNothing = kind.equals("filter") ? Reason.FILTERED : Reason.NO_OUTPUT;
        effects.give(parts, tuple.timestamp());
        effects.dropIfSilent(side, ifNothing, tuple, parts, couldGive(side, tuple));
      }
    };
  }

  @Override
  List<Output> couldGive(int side, Stamped tuple) {
    return Part.outputsOf(tuple.row(), model.apply(tuple.row()), tuple.timestamp());
  }

  @Override
  boolean isFunctionOfOneTuple() {
    return true;
  }

  @Override
  boolean hasSideOutput() {
    return traits.contains(Trait.SENDS_ASIDE);
  }

  @Override
  boolean sharesOutput() {
    return traits.contains(Trait.PASSES_INPUT) && inputs.get(0).isShared();
  }

  @Override
  Order orderOfOutput(Order arriving) {
    return traits.contains(Trait.CHANGES_KEY) && arriving == Order.BY_KEY ? Order.NONE : arriving;
  }
}
