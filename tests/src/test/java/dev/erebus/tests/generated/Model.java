package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Fate.Reason;
import dev.erebus.tests.generated.Operator.Reader;
import dev.erebus.tests.generated.Step.Control;
import dev.erebus.tests.generated.Step.Give;
import dev.erebus.tests.generated.Step.Mark;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A job run in plain Java, a step of its script at a time, with the fate of every tuple. */
final class Model {
  private final Plan plan;
  private final List<Step> played = new ArrayList<>();
  private final Map<Operator, Effects> running = new LinkedHashMap<>();

  /** Fates in the present attempt since the checkpoint, or since the start. */
  private List<Fate> recent = new ArrayList<>();

  private final List<Fate> checkpointed = new ArrayList<>();
  private List<Fate> undone = List.of();

  Model(Plan plan) {
    this.plan = plan;
    plan.operators().forEach(operator -> running.put(operator, new Effects(operator)));
  }

  static Model after(Plan plan, List<Step> steps) {
    Model model = new Model(plan);
    steps.forEach(model::play);
    return model;
  }

  void play(Step step) {
    played.add(step);
    if (step instanceof Give give) {
      running.get(give.source()).take(0, give.tuple());
    } else if (step instanceof Mark mark) {
      running.get(mark.source()).makeWatermark(mark.watermark());
    } else if (step == Control.CHECKPOINT) {
      checkpointed.addAll(recent);
      recent.clear();
    } else if (step == Control.RESTART) {
      restart();
    }
    if (!isFailing()) {
      running.values().forEach(Effects::catchUp);
    }
  }

  /** The state is that of the checkpoint. Watermarks and counts are no part of it. */
  private void restart() {
    List<Fate> wereHeld = held();
    List<Fate> sinceCheckpoint = recent;
    recent = new ArrayList<>();
    running.replaceAll((operator, unused) -> new Effects(operator));
    List<Step> history = List.copyOf(played);
    history.subList(0, Math.max(0, history.indexOf(Control.CHECKPOINT))).forEach(this::play);
    played.subList(history.size(), played.size()).clear();
    running.values().forEach(Effects::restart);
    recent.clear();
    undone = sinceCheckpoint;
    if (!plan.rewinds()) {
      Set<String> restored = held().stream().map(Fate::toString).collect(Collectors.toSet());
      wereHeld.stream()
          .filter(fate -> !restored.contains(fate.toString()))
          .forEach(fate -> recent.add(fate.as(Reason.LOST)));
    }
  }

  /** What would have happened if the sources had ended now. */
  Model ended() {
    Model model = after(plan, played);
    plan.all(Source.class).forEach(source -> model.play(new Mark(source, Long.MAX_VALUE)));
    return model;
  }

  /** Fates from before the checkpoint. */
  List<Fate> checkpointed() {
    return checkpointed;
  }

  /** Fates between the checkpoint and a restart. */
  List<Fate> undone() {
    return undone;
  }

  /** Fates since the checkpoint, in the present attempt. */
  List<Fate> recent() {
    return recent;
  }

  /** All that has really happened, in any attempt. */
  List<Fate> fates() {
    return Stream.of(checkpointed, undone, recent).flatMap(List::stream).toList();
  }

  List<Stamped> results(Sink sink) {
    return fates().stream().filter(fate -> fate.at() == sink).map(Fate::shown).toList();
  }

  List<Fate> held() {
    return running.values().stream().flatMap(effects -> effects.state.held().stream()).toList();
  }

  /** The tuples that it has taken in the present attempt. For a source, those that it gave. */
  int taken(Operator operator) {
    return running.get(operator).taken;
  }

  /** The least of the watermarks that have reached it. */
  long watermark(Operator operator) {
    return running.get(operator).watermark;
  }

  boolean hasPlayed(Control control) {
    return played.contains(control);
  }

  /** Whether a task has failed, and the job has not restarted since. */
  boolean isFailing() {
    return hasPlayed(Control.FAIL) && !hasPlayed(Control.RESTART)
        || recent.stream().anyMatch(fate -> fate.reason() == Reason.FAILED);
  }

  boolean hasFinished() {
    return plan.all(Source.class).stream()
        .allMatch(each -> running.get(each).made == Long.MAX_VALUE);
  }

  /** Whether it was cancelled, or has failed for good. */
  boolean hasStopped() {
    return isFailing() || hasPlayed(Control.CANCEL);
  }

  /** What the source has given, in any attempt. */
  List<Stamped> given(Source source) {
    return givenIn(played, source);
  }

  /** The same, without what a source that was rewound has yet to give again. */
  List<Stamped> givenUpToItsPosition(Source source) {
    List<Step> kept = new ArrayList<>(played);
    if (plan.rewinds() && hasPlayed(Control.RESTART)) {
      kept.subList(kept.indexOf(Control.CHECKPOINT) + 1, kept.indexOf(Control.RESTART)).clear();
    }
    return givenIn(kept, source);
  }

  private static List<Stamped> givenIn(List<Step> steps, Source source) {
    return steps.stream()
        .filter(step -> step instanceof Give give && give.source() == source)
        .map(step -> ((Give) step).tuple())
        .toList();
  }

  /** One running operator, and its way of telling what became of its tuples. */
  final class Effects {
    private final Operator operator;
    private final Operator.State state;
    private int taken;
    private long watermark = Long.MIN_VALUE;

    /** The watermark that it has made itself, if it is a source or an assigner. */
    private long made = Long.MIN_VALUE;

    private Effects(Operator operator) {
      this.operator = operator;
      state = operator.start(this);
    }

    long watermark() {
      return watermark;
    }

    void makeWatermark(long next) {
      made = Math.max(made, next);
    }

    void give(Output given) {
      for (Reader reader : operator.readers(given.output())) {
        running.get(reader.operator()).take(reader.side(), given.tuple());
      }
    }

    void give(List<Part> parts, long timestamp) {
      parts.stream().filter(Part::isGiven).forEach(part -> give(part.at(timestamp)));
    }

    void drop(int side, Reason reason, Stamped shown, List<Output> instead) {
      drop(side, reason, shown, instead, Set.of());
    }

    void drop(int side, Reason reason, Stamped shown, List<Output> instead, Set<Integer> reached) {
      recent.add(new Fate(operator, side, reason, shown, instead, reached));
    }

    /**
     * Notes what a call did not give for one of its tuples. It is seen if an output that something
     * reads got nothing at all, and unseen if that output got another part.
     */
    void dropIfSilent(
        int side, Reason ifNothing, Stamped shown, List<Part> parts, List<Output> instead) {
      Set<Integer> reached = new HashSet<>();
      Set<Integer> read = new HashSet<>();
      for (Part part : parts) {
        if (!operator.readers(part.output()).isEmpty()) {
          read.add(part.output());
          if (part.isGiven()) {
            reached.add(part.output());
          }
        }
      }
      if (!reached.equals(read)) {
        drop(side, reached.isEmpty() ? ifNothing : Reason.DIVERTED, shown, instead, reached);
      }
      List<Output> withheld =
          instead.stream()
              .filter(output -> reached.contains(output.output()))
              .filter(output -> parts.stream().noneMatch(part -> isGivenAs(part, output)))
              .toList();
      if (!withheld.isEmpty()) {
        drop(side, Reason.UNSEEN, shown, withheld);
      }
    }

    Fate held(int side, Stamped tuple, List<Output> instead) {
      return new Fate(operator, side, Reason.HELD, tuple, instead, Set.of());
    }

    private static boolean isGivenAs(Part part, Output output) {
      return part.isGiven() && part.at(output.tuple().timestamp()).equals(output);
    }

    private void take(int side, Stamped tuple) {
      taken++;
      state.take(side, tuple);
    }

    /** Takes the watermarks of those that it reads, which have caught up before it. */
    private void catchUp() {
      long least =
          operator.inputs.stream()
              .flatMap(input -> input.ports().stream())
              .mapToLong(port -> running.get(port.operator()).passedOn())
              .min()
              .orElse(Long.MIN_VALUE);
      if (least > watermark) {
        watermark = least;
        state.advance(least);
      }
    }

    private long passedOn() {
      return Math.max(made, watermark);
    }

    private void restart() {
      taken = 0;
      watermark = Long.MIN_VALUE;
      made = Long.MIN_VALUE;
    }
  }
}
