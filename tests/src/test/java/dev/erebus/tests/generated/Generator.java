package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Flow.Order;
import dev.erebus.tests.generated.Flow.Port;
import dev.erebus.tests.generated.Plan.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * Makes a job from a seed. It places an operator only where the job's outcome cannot depend on how
 * threads are scheduled, or on two operators having one object, so that one model run is the truth.
 */
final class Generator {
  /** Joins can multiply tuples until a job is slow to run and its failure hard to read. */
  private static final int MOST_TAKEN = 400;

  private final Dice dice;
  private final Clock clock;
  private final Trouble trouble;
  private final boolean reusesObjects;
  private final List<Operator> operators = new ArrayList<>();

  /** The streams that nothing reads yet. */
  private final List<Flow> loose = new ArrayList<>();

  private Generator(Dice dice, Clock clock, Trouble trouble) {
    this.dice = dice;
    this.clock = clock;
    this.trouble = trouble;
    reusesObjects = dice.oneIn(2);
  }

  static Plan plan(long seed) {
    Dice dice = new Dice(seed);
    Clock clock =
        dice.oneIn(2)
            ? dice.oneOf(Clock.values())
            : dice.oneOf(Clock.SOURCE_WATERMARKS, Clock.ASSIGNED_WATERMARKS);
    Trouble trouble = dice.oneIn(3) ? Trouble.NONE : dice.oneOf(Trouble.values());
    return Stream.generate(() -> new Generator(dice, clock, trouble).draft(seed))
        .flatMap(Optional::stream)
        .findFirst()
        .orElseThrow();
  }

  /** Empty if the job is not worth running. */
  private Optional<Plan> draft(long seed) {
    addSource(trouble.isPoison());
    if (dice.oneIn(2)) {
      addSource(false);
    }
    for (int left = dice.between(2, 6); left > 0; left--) {
      addOperator();
    }
    addSinks();
    Plan job =
        new Plan(
            seed, operators, clock, reusesObjects, !dice.oneIn(4), trouble.rewinds(), List.of());
    return Scripts.write(job, trouble, dice).map(job::with).filter(Generator::isWorthRunning);
  }

  private static boolean isWorthRunning(Plan plan) {
    Model model = Model.after(plan, plan.script()).ended();
    return plan.operators().stream().allMatch(each -> model.taken(each) <= MOST_TAKEN)
        && plan.all(Sink.class).stream().allMatch(sink -> !model.results(sink).isEmpty());
  }

  /** The function that throws comes before any state or fork, so that it throws only once. */
  private void addSource(boolean hasPoison) {
    Source source = new Source();
    name(source, "S");
    Flow flow =
        new Flow(List.of(new Port(source, Operator.MAIN)), Set.of(source), Order.TOTAL, false, 1);
    if (dice.oneIn(2)) {
      flow = place(dice.oneOf(Filters.any(dice), Maps.any(dice), FlatMaps.any(dice)), 1, flow);
    }
    if (clock == Clock.ASSIGNED_WATERMARKS) {
      flow = place(new Assigner(dice.between(0, 15), dice.oneOf(0, 0, 4)), 1, flow);
    }
    if (hasPoison) {
      int id = Scripts.POISON;
      flow =
          place(
              dice.oneOf(Filters.throwing(id), Maps.throwing(id), FlatMaps.throwing(id)), 1, flow);
    }
    loose.add(flow);
  }

  private void addOperator() {
    Flow flow = takeFlow();
    boolean hasTime = clock.hasWatermarks() || clock == Clock.TIMESTAMPS_ONLY && dice.oneIn(4);
    switch (dice.between(0, 9)) {
      case 0, 1, 2, 3 -> addStateless(flow);
      case 4, 5 -> {
        if (hasTime) {
          addKeyed(
              dice.oneIn(6) ? new Timers(dice.between(0, 30)) : Window.any(dice, flow.isOrdered()),
              flow);
        } else if (clock == Clock.NO_TIMESTAMPS && flow.isOrdered()) {
          addKeyed(new CountWindow(), flow);
        } else {
          addStateless(flow);
        }
      }
      case 6 -> {
        if (flow.isOrdered()) {
          addKeyed(dice.oneIn(4) ? new Changes() : Rolling.any(dice), flow);
        } else {
          addStateless(flow);
        }
      }
      default -> addPair(flow, hasTime);
    }
  }

  private void addStateless(Flow flow) {
    boolean mayChange = !(reusesObjects && flow.isShared());
    Stateless function =
        Stream.generate(
                () ->
                    dice.oneOf(
                        Filters.any(dice),
                        Filters.any(dice),
                        Maps.any(dice),
                        FlatMaps.any(dice),
                        FlatMaps.anyProcess(dice)))
            .filter(each -> mayChange || !each.changesInput())
            .findFirst()
            .orElseThrow();
    boolean follows = flow.parallelism() > 0 && !dice.oneIn(4);
    loose.add(place(function, follows ? flow.parallelism() : anyParallelism(), flow));
  }

  /** A key selector is given the sender's own object, with or without object reuse. */
  private void addKeyed(Keyed operator, Flow flow) {
    if (!flow.isShared() && dice.oneIn(6)) {
      operator.cap = dice.between(8, 15);
    }
    loose.add(place(operator, anyParallelism(), flow));
  }

  private void addPair(Flow first, boolean hasTime) {
    Flow left = loose.isEmpty() ? first.shared() : first;
    Flow right = loose.isEmpty() ? left : takeFlow();
    if (left == right || dice.oneIn(3)) {
      addStateless(right);
      right = loose.remove(loose.size() - 1);
    }
    Flow both = left.union(right);
    Integer least = dice.oneIn(2) ? dice.between(10, 22) : null;
    if (hasTime && !dice.oneIn(3)) {
      int lower = dice.between(-20, 5);
      Windows windows = dice.oneOf(Windows.tumbling(dice), Windows.sliding(dice));
      Join window = new WindowJoin(windows, least);
      Join interval = new IntervalJoin(lower, lower + dice.between(5, 30), least);
      Operator join = dice.oneOf(window, window, interval, interval, new CoGroup(windows));
      loose.add(place(join, anyParallelism(), left, right));
    } else if (both.order() == Order.TOTAL && dice.oneIn(4)) {
      loose.add(place(new Broadcast(), 1, left, right));
    } else if (dice.oneIn(2)) {
      loose.add(both);
    } else {
      loose.add(place(new Connected(both.isOrdered()), anyParallelism(), left, right));
    }
  }

  /** A job is all of one piece, so that a failure restarts all of it. */
  private void addSinks() {
    long sources = operators.stream().filter(Source.class::isInstance).count();
    boolean isOnePiece = loose.stream().anyMatch(flow -> flow.sources().size() == sources);
    while (loose.size() > (isOnePiece ? 2 : 1)) {
      loose.add(loose.remove(0).union(loose.remove(0)));
    }
    for (Flow flow : loose) {
      Sink sink = new Sink(dice.oneIn(3));
      sink.read(flow);
      name(sink, "K");
    }
  }

  /** Now and then the stream stays loose, so that it gets a second reader. */
  private Flow takeFlow() {
    Flow flow = loose.remove(dice.between(0, loose.size() - 1));
    if (!dice.oneIn(8)) {
      return flow;
    }
    loose.add(flow.shared());
    return flow.shared();
  }

  /**
   * Returns its main output. Its side output, if that is to be read, is left loose at the front.
   */
  private Flow place(Operator operator, int parallelism, Flow... inputs) {
    operator.read(inputs);
    operator.parallelism = parallelism;
    operator.startsChain = dice.oneIn(8);
    name(operator, operator.kind().substring(0, 1).toUpperCase(Locale.ROOT));
    Flow all = Stream.of(inputs).reduce(Flow::union).orElseThrow();
    boolean keepsKeysTogether =
        !(operator instanceof Stateless) || all.parallelism() == parallelism;
    Order most = parallelism == 1 ? Order.TOTAL : keepsKeysTogether ? Order.BY_KEY : Order.NONE;
    Order order = operator.orderOfOutput(all.order().atMost(most));
    IntFunction<Flow> output =
        number ->
            new Flow(
                List.of(new Port(operator, number)),
                all.sources(),
                order,
                operator.sharesOutput(),
                parallelism);
    if (operator.hasSideOutput() && !dice.oneIn(4)) {
      loose.add(0, output.apply(Operator.ASIDE));
    }
    return output.apply(Operator.MAIN);
  }

  private int anyParallelism() {
    return dice.oneOf(1, 1, 2, 3);
  }

  private void name(Operator operator, String letter) {
    operators.add(operator);
    operator.name = letter + operators.size();
  }
}
