package dev.erebus.tests.generated;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.tests.generated.Fate.Reason;
import dev.erebus.tests.generated.Step.Control;
import dev.erebus.tests.harness.Answer;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Holds one answer against the truth, and lists what in it is false. */
final class Judge {
  /** No chain of generated windows and timers holds a tuple for longer than this. */
  private static final int LONGEST_WAIT = 1000;

  private final Truth truth;
  private final Model model;
  private final Question question;
  private final Reply reply;
  private final Answer answer;
  private final Set<Operator> onTheWay;
  private final List<String> falsehoods = new ArrayList<>();

  /** Gathers the kinds of claim that were put to the test. */
  private final Set<String> tested;

  /** The results that satisfy the question, and the drops that could have led to one. */
  private final List<Fate> compatible;

  Judge(Truth truth, Question question, Reply reply, Set<String> tested) {
    this.truth = truth;
    this.question = question;
    this.reply = reply;
    this.tested = tested;
    model = truth.model;
    answer = reply.answer();
    onTheWay = truth.plan.upTo(question.sink());
    compatible = mustBeKnown();
  }

  /**
   * What a failover undid has still happened, unless the sources rewound. What the next attempt did
   * again needs to be known only once.
   */
  private List<Fate> mustBeKnown() {
    List<Fate> fates = new ArrayList<>(model.checkpointed());
    fates.addAll(model.recent());
    if (!truth.plan.rewinds()) {
      fates.addAll(without(model.undone(), texts(model.recent())));
    }
    return truth.compatible(fates, question);
  }

  List<String> falsehoods() {
    judgeVerdict();
    judgeNever();
    answer.inputs().forEach(this::judgeTuples);
    judgeSilence();
    judgeSources();
    judgeHints();
    JsonNode refuted = answer.json.required("refuted");
    require(refuted.isEmpty(), "an inferred mapping was wrong: " + refuted);
    return falsehoods;
  }

  private void judgeVerdict() {
    String verdict = reply.verdict();
    tested.add("verdict " + verdict + (question.hasRange() ? " with a range" : " with no range"));
    Set<String> right = rightVerdicts();
    require(right.contains(verdict), "the verdict is " + verdict + ", and should be " + right);
  }

  /** There are several where the design leaves it to how well Erebus sees into the job. */
  private Set<String> rightVerdicts() {
    Set<String> right = new TreeSet<>();
    String sink = question.sink().name;
    List<Stamped> results =
        model.results(question.sink()).stream().filter(question::isMetBy).toList();
    if (!results.isEmpty()) {
      boolean areAllInGaps =
          results.stream().allMatch(each -> reply.hasGapAt(sink, each.timestamp()));
      return areAllInGaps ? Set.of("met", "unknown") : Set.of("met");
    }
    if (model.hasStopped() || model.hasPlayed(Control.RESTART) && !reply.gaps(sink).isEmpty()) {
      right.add("unknown");
    }
    boolean isRunning = !model.hasStopped() && !model.hasFinished();
    if (isRunning && mayWait()) {
      right.add("waiting");
    }
    if (model.hasFinished() || reply.saysNever() || !isStillToCome()) {
      right.add("missing");
    }
    return right;
  }

  /**
   * Whether a tuple that has come in may yet give the result, or the range has not been reached.
   */
  private boolean isStillToCome() {
    boolean isAhead =
        question.to() != null
            && question.to() > newest(model::given).getMax() + 1
            && question.to() - 1 > watermark();
    return truth.ended.results(question.sink()).stream().anyMatch(question::isMetBy)
        || !truth.compatible(model.held(), question).isEmpty()
        || model.isFailing() && compatible.stream().anyMatch(fate -> fate.reason() == Reason.FAILED)
        || isAhead && truth.plan.clock().hasWatermarks();
  }

  private boolean mayWait() {
    boolean waits = onTheWay.stream().anyMatch(Operator::waitsForWatermarks);
    Long to = question.to();
    if (!waits) {
      long reached = newest(model::givenUpToItsPosition).getMin();
      return to != null
          && (truth.plan.clock().hasWatermarks() ? watermark() < to - 1 : reached < to);
    }
    boolean isAllClosed = watermark() > newest(model::given).getMax() + LONGEST_WAIT;
    if (to == null) {
      return !isAllClosed;
    }
    boolean blurs = onTheWay.stream().anyMatch(Operator::blursTime);
    long lateness = onTheWay.stream().mapToLong(Operator::lateness).sum();
    return to - 1 + lateness >= watermark() || blurs && !isAllClosed;
  }

  /** The newest time of each source on the way, as a timestamp or as an assigner will read it. */
  private LongSummaryStatistics newest(Function<Source, List<Stamped>> given) {
    return sources()
        .mapToLong(
            source ->
                given.apply(source).stream()
                    .mapToLong(tuple -> Math.max(tuple.timestamp(), tuple.row().time()))
                    .reduce(Long.MIN_VALUE, Math::max))
        .summaryStatistics();
  }

  private Stream<Source> sources() {
    return truth.plan.all(Source.class).stream().filter(onTheWay::contains);
  }

  private long watermark() {
    return model.watermark(question.sink());
  }

  private void judgeNever() {
    if (reply.saysNever()) {
      tested.add("never");
      truth.possibleResults(question.sink()).stream()
          .filter(question::isMetBy)
          .findFirst()
          .ifPresent(result -> falsehoods.add("it says never, but the job can give " + result));
    }
  }

  /** An input shows every compatible tuple that it dropped, and none that it did not drop. */
  private void judgeTuples(String input) {
    List<String> shown = reply.tuplesAt(input);
    long count = answer.count(input);
    require(count == shown.size(), input + " counts " + count + " and shows " + shown.size());

    List<Fate> due =
        at(input, compatible).stream().filter(fate -> fate.reason().isRecorded()).toList();
    due.forEach(fate -> tested.add(fate.at().kind() + " " + fate.reason().word()));
    for (Fate missed : without(due, shown)) {
      require(reply.hasGapAt(input, missed.shown().timestamp()), "it misses " + missed);
    }

    List<String> invented = new ArrayList<>(shown);
    texts(mayBeShown(input)).forEach(invented::remove);
    invented.forEach(
        tuple ->
            falsehoods.add(
                "it shows what did not happen, or not so often, or does not fit: " + tuple));

    boolean isUndisturbed = !model.hasStopped() && !model.hasPlayed(Control.RESTART);
    List<String> gaps = reply.gaps(input);
    require(
        !isUndisturbed || gaps.isEmpty(), input + " has gaps, though nothing went wrong: " + gaps);
    require(
        !model.hasFinished() || !answer.marker(input).equals("running"),
        input + " is running, though the job has finished");
  }

  private List<Fate> mayBeShown(String input) {
    List<Fate> fates = new ArrayList<>(model.checkpointed());
    fates.addAll(model.recent());
    boolean countsOnce = truth.plan.rewinds() && reply.gaps(input).isEmpty();
    fates.addAll(countsOnce ? without(model.undone(), texts(model.recent())) : model.undone());
    fates = at(input, fates);
    boolean isExact = answer.at(input).required("match").asText().equals("exact");
    if (fates.isEmpty()
        || !(input.equals(question.sink().name) || isExact && isKnownInFull(fates.get(0).at()))) {
      return fates;
    }
    tested.add(
        input.equals(question.sink().name) ? "exact count of results" : "exact count of drops");
    return truth.compatible(fates, question);
  }

  /** Whether the model knows all that a tuple dropped there could have led to. */
  private boolean isKnownInFull(Operator dropper) {
    return onTheWay.stream()
        .filter(operator -> truth.plan.upTo(operator).contains(dropper))
        .allMatch(Operator::isFunctionOfOneTuple);
  }

  /** Nothing is ruled out, or left unmentioned, where a compatible tuple was lost. */
  private void judgeSilence() {
    List<String> ruledOut = reply.ruledOut();
    if (!ruledOut.isEmpty()) {
      tested.add("ruled out");
    }
    boolean looksUpstream = reply.says("upstream of Flink");
    for (Fate fate : compatible) {
      require(!ruledOut.contains(fate.input()), "it rules out " + fate);
      require(!looksUpstream, "it looks upstream of Flink, in spite of " + fate);
      boolean isUnwatched =
          answer.unwatched().contains(fate.at().name) || answer.traced().contains(fate.at().name);
      boolean isListed = answer.inputs().contains(fate.input());
      if (fate.reason() == Reason.UNSEEN) {
        tested.add(fate.at().kind() + " unseen");
        require(
            isUnwatched || isListed && answer.count(fate.input()) > 0,
            "it does not own up to " + fate);
      } else if (fate.reason() == Reason.FAILED) {
        tested.add("failed");
        boolean isNamed = reply.says(fate.at().name) && reply.says(Poison.EXCEPTION);
        require(isNamed || reply.verdict().equals("met"), "it does not tell of " + fate);
      } else if (fate.reason() == Reason.LOST) {
        tested.add("lost in a failover");
      } else {
        require(isListed || isUnwatched, "it has no line for " + fate);
      }
    }
  }

  /** While a job runs, its sources' counts are those of a moment ago. */
  private void judgeSources() {
    for (JsonNode counted : answer.json.required("sources")) {
      String name = counted.required("at").asText();
      Operator source =
          onTheWay.stream().filter(each -> each.name.equals(name)).findFirst().orElse(null);
      if (source == null) {
        falsehoods.add("it counts the source " + name + ", which is not on the way");
      } else if (model.hasFinished() && !counted.required("partial").asBoolean()) {
        long total = counted.required("total").asLong();
        require(
            total == model.taken(source), name + " gave " + model.taken(source) + ", not " + total);
      }
    }
  }

  private void judgeHints() {
    if (answer.json.required("hints").findValuesAsText("kind").contains("outside_seen")) {
      sources()
          .flatMap(source -> model.given(source).stream())
          .filter(
              tuple ->
                  question.spans(tuple.row().time()) && tuple.timestamp() == tuple.row().time())
          .findFirst()
          .ifPresent(
              tuple -> falsehoods.add("it saw no timestamp in the range, yet there was " + tuple));
    }
  }

  private void require(boolean isTrue, String otherwise) {
    if (!isTrue) {
      falsehoods.add(otherwise);
    }
  }

  private static List<Fate> at(String input, List<Fate> fates) {
    return fates.stream().filter(fate -> fate.input().equals(input)).toList();
  }

  private static List<String> texts(List<Fate> fates) {
    return fates.stream().map(Fate::toString).toList();
  }

  /** Each of the others takes away one fate that reads the same. */
  private static List<Fate> without(List<Fate> fates, List<String> others) {
    List<String> left = new ArrayList<>(others);
    return fates.stream().filter(fate -> !left.remove(fate.toString())).toList();
  }
}
