package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Plan.Clock;
import dev.erebus.tests.generated.Step.Control;
import dev.erebus.tests.generated.Step.Give;
import dev.erebus.tests.generated.Step.Mark;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Writes what a job's sources give, and when it is asked, checkpointed and made to fail. */
final class Scripts {
  /** The id of the tuple on which a function may throw. */
  static final int POISON = 22;

  /** Where event time starts: in November 2023. */
  static final long START = 1_700_000_000_000L;

  private static final int TUPLES = 36;

  /** How much later than a tuple's own time a source stamps it, if an assigner follows. */
  private static final int APPEND_DELAY = 5000;

  private Scripts() {}

  /** Empty if the tuple that should make a function throw never reaches it. */
  static Optional<List<Step>> write(Plan job, Trouble trouble, Dice dice) {
    List<Step> script = input(job, dice);
    if (trouble.isPoison()) {
      Model model = new Model(job);
      int poisoned = 0;
      while (poisoned < script.size() && !model.isFailing()) {
        model.play(script.get(poisoned++));
      }
      if (!model.isFailing()) {
        return Optional.empty();
      }
      if (trouble == Trouble.CRASH) {
        script.subList(poisoned, script.size()).clear();
        script.add(dice.between(poisoned / 2, poisoned - 1), Control.ASK);
        return Optional.of(script);
      }
      script.add(poisoned, Control.RESTART);
      addCheckpoint(script, poisoned - 1, dice);
    } else if (trouble != Trouble.NONE && trouble != Trouble.CANCELLED) {
      int failure = dice.between(script.size() / 3, script.size() - 3);
      script.addAll(failure, List.of(Control.FAIL, Control.RESTART));
      addCheckpoint(script, failure, dice);
      if (job.rewinds()) {
        int fail = script.indexOf(Control.FAIL);
        List<Step> again =
            List.copyOf(script.subList(script.indexOf(Control.CHECKPOINT) + 1, fail));
        script.addAll(fail + 2, again);
      }
    } else if (dice.oneIn(3)) {
      script.add(dice.between(0, script.size()), Control.CHECKPOINT);
    }
    int earliestQuestion = Math.max(script.size() / 2, script.indexOf(Control.RESTART) + 1);
    script.add(
        dice.oneIn(3) ? script.size() : dice.between(earliestQuestion, script.size()), Control.ASK);
    if (trouble == Trouble.CANCELLED) {
      script.add(Control.CANCEL);
    } else {
      job.all(Source.class).forEach(source -> script.add(new Mark(source, Long.MAX_VALUE)));
    }
    return Optional.of(script);
  }

  /** Most jobs that fail have taken a checkpoint before. */
  private static void addCheckpoint(List<Step> script, int latest, Dice dice) {
    if (!dice.oneIn(5)) {
      script.add(dice.between(latest / 3, latest), Control.CHECKPOINT);
    }
  }

  /** Tuples in rough order of time, with a few far behind or ahead, and the sources' watermarks. */
  static List<Step> input(Plan job, Dice dice) {
    List<Source> sources = job.all(Source.class);
    boolean givesWatermarks = job.clock() == Clock.SOURCE_WATERMARKS;
    List<Step> steps = new ArrayList<>();
    Source source = sources.get(0);
    long now = START;
    for (int id = 1; id <= TUPLES; id++) {
      source = dice.oneIn(3) ? dice.from(sources) : source;
      now += dice.between(0, 8);
      long time = now + (dice.oneIn(5) ? dice.between(-70, 25) : dice.between(-6, 0));
      Row row =
          new Row(id, dice.between(0, 2), dice.between(0, 19), dice.oneOf("a", "b", "c"), time);
      steps.add(new Give(source, row.at(timestamp(job.clock(), time))));
      if (givesWatermarks && dice.oneIn(3)) {
        steps.add(new Mark(dice.from(sources), now - dice.between(0, 12)));
      }
    }
    if (givesWatermarks && dice.oneIn(3)) {
      sources.forEach(each -> steps.add(new Mark(each, START + 2000)));
    }
    return steps;
  }

  private static long timestamp(Clock clock, long time) {
    return switch (clock) {
      case SOURCE_WATERMARKS, TIMESTAMPS_ONLY -> time;
      case ASSIGNED_WATERMARKS -> time + APPEND_DELAY;
      case NO_TIMESTAMPS -> Long.MIN_VALUE;
    };
  }
}
