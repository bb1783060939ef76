package dev.erebus.tests.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the model knows at one moment, as far as it bears on questions. */
final class Truth {
  /** How many other inputs are tried, to learn what the job is able to give. */
  private static final int OTHER_INPUTS = 5;

  final Plan plan;
  final Model model;

  /** The same job if its sources ended now. */
  final Model ended;

  private final List<Model> others = new ArrayList<>();

  Truth(Plan plan, Model model, Dice dice) {
    this.plan = plan;
    this.model = model;
    ended = model.ended();
    while (others.size() < OTHER_INPUTS) {
      others.add(Model.after(plan, Scripts.input(plan, dice)).ended());
    }
  }

  /** Results that the job really gives, for this input or for another. */
  List<Stamped> possibleResults(Sink sink) {
    return Stream.concat(Stream.of(ended), others.stream())
        .flatMap(each -> each.results(sink).stream())
        .toList();
  }

  /** The results at the sink that a tuple is, or could have led to but for its fate. */
  Set<Stamped> resultsOf(Fate fate, Sink sink) {
    if (fate.at() == sink) {
      return Set.of(fate.shown());
    }
    // A tuple that goes on towards the sink by another output has not been pruned.
    boolean goesOn =
        fate.reached().stream().anyMatch(output -> plan.leadsTo(fate.at(), output, sink));
    return goesOn ? Set.of() : plan.resultsOf(fate.at(), fate.instead(), sink);
  }

  List<Fate> compatible(List<Fate> fates, Question question) {
    return fates.stream()
        .filter(fate -> resultsOf(fate, question.sink()).stream().anyMatch(question::isMetBy))
        .toList();
  }

  /**
   * Questions about results that came, that a drop prevented, that wait in a window, or that only
   * another input would give. Each input and reason has the same chance, however few its tuples.
   */
  List<Question> questions(int count, Dice dice) {
    Map<String, List<Supplier<Question>>> bySubject = new TreeMap<>();
    for (Sink sink : plan.all(Sink.class)) {
      BiConsumer<String, Stamped> note =
          (subject, result) ->
              bySubject
                  .computeIfAbsent(subject, unused -> new ArrayList<>())
                  .add(() -> Question.about(sink, result, dice));
      Map<String, List<Fate>> fates =
          Map.of("", model.fates(), "held ", model.held(), "undone ", model.undone());
      fates.forEach(
          (prefix, some) -> {
            for (Fate fate : some) {
              String subject = prefix + fate.input() + " " + fate.reason();
              resultsOf(fate, sink).forEach(result -> note.accept(subject, result));
            }
          });
      possibleResults(sink).forEach(result -> note.accept("possible", result));
    }
    List<List<Supplier<Question>>> subjects = List.copyOf(bySubject.values());
    int first = dice.between(0, subjects.size() - 1);
    return IntStream.range(first, first + count)
        .mapToObj(turn -> dice.from(subjects.get(turn % subjects.size())).get())
        .toList();
  }
}
