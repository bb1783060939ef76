package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Step.Control;
import dev.erebus.tests.harness.Cli;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Runs one generated job, asks while it is held open and once it has ended, and judges the answers.
 */
final class Trial {
  private static final int QUESTIONS = 10;

  private final Plan plan;
  private final Dice dice;
  private final Set<String> tested;
  private final List<String> findings = new ArrayList<>();

  /** {@code tested} gathers the kinds of job and of claim that were put to the test. */
  Trial(Plan plan, Set<String> tested) {
    this.plan = plan;
    this.tested = tested;
    dice = new Dice(~plan.seed());
  }

  /** Returns a report of each answer that is false. */
  List<String> falseAnswers(Path folder) {
    try (Run run = new Run(plan, folder)) {
      Cli cli = run.job.cli;
      run.start();
      Question standing =
          new Truth(plan, Model.after(plan, plan.script()), dice).questions(1, dice).get(0);
      String standingId = cli.detach(standing.arguments());
      for (Step step : plan.script()) {
        run.play(step);
        if (step == Control.ASK) {
          ask(run, "while the job was held open");
        }
      }
      run.awaitEnd();
      Truth truth = ask(run, "after the job had ended");
      if (run.model.hasFinished()) {
        judge(
            truth,
            standing,
            Reply.to(cli.show(standingId), cli),
            "with --detach, before the first tuple");
      }
    }
    noteTraits();
    return findings;
  }

  private Truth ask(Run run, String when) {
    run.assertSameResults();
    Truth truth = new Truth(plan, run.model, dice);
    Cli cli = run.job.cli;
    // The command mostly waits for the job, so all are asked at once.
    ExecutorService askers = Executors.newCachedThreadPool();
    List<Question> questions = truth.questions(QUESTIONS, dice);
    List<CompletableFuture<Reply>> replies =
        questions.stream()
            .map(
                each ->
                    CompletableFuture.supplyAsync(
                        () -> Reply.to(cli.ask(each.arguments()), cli), askers))
            .toList();
    askers.shutdown();
    for (int at = 0; at < questions.size(); at++) {
      judge(truth, questions.get(at), replies.get(at).join(), when);
    }
    return truth;
  }

  private void judge(Truth truth, Question question, Reply reply, String when) {
    List<String> falsehoods = new Judge(truth, question, reply, tested).falsehoods();
    if (!falsehoods.isEmpty()) {
      findings.add(
          "%s, asked %s%n  FALSE: %s%n%s%s%n"
              .formatted(
                  question,
                  when,
                  String.join("\n  FALSE: ", falsehoods),
                  reply.text().indent(4),
                  reply.answer()));
    }
  }

  private void noteTraits() {
    plan.operators().forEach(operator -> tested.add(operator.kind()));
    tested.add(plan.clock().name());
    tested.add("object reuse " + plan.reusesObjects());
    tested.add("chaining " + plan.chains());
    if (plan.operators().stream().anyMatch(operator -> operator.parallelism > 1)) {
      tested.add("parallelism");
    }
    if (plan.operators().stream()
        .flatMap(each -> each.inputs.stream())
        .anyMatch(flow -> flow.ports().size() > 1)) {
      tested.add("union");
    }
    if (plan.script().contains(Control.RESTART)) {
      tested.add("failover with rewinding " + plan.rewinds());
    }
  }
}
