package dev.erebus.tests.cases;

import dev.erebus.examples.cases.Case;
import dev.erebus.examples.cases.Cases;
import dev.erebus.examples.cases.Order;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;

/** One of the example cases, running or ended, and its question. */
final class Shown implements AutoCloseable {
  final Job job;
  private final Case example;

  private Shown(Path folder, String name, String... settings) {
    job = new Job(folder, settings);
    example = Cases.named(name);
    example.build(job.env);
  }

  static Shown ended(Path folder, String name, String... settings) {
    Shown shown = new Shown(folder, name, settings);
    shown.job.run();
    return shown;
  }

  static Shown running(Path folder, String name, String... settings) {
    Shown shown = new Shown(folder, name, settings);
    shown.job.start();
    return shown;
  }

  Answer ask() {
    return job.cli.ask(example.question.toArray(String[]::new));
  }

  Answer askUntil(Predicate<Answer> isSettled) {
    return Await.value(this::ask, isSettled);
  }

  String text() {
    return job.cli.run("text", "ask", example.question.toArray(String[]::new)).out();
  }

  /** The ids of the orders that an answer found at one input. */
  List<Integer> ids(Answer answer, String input) {
    return job.cli.ids(answer.id(), input);
  }

  static List<Integer> idsOf(List<Order> orders, Predicate<Order> test) {
    return orders.stream().filter(test).map(order -> order.id).sorted().toList();
  }

  static boolean isInFirstMinute(Order order) {
    return order.time < Order.NOON + 60_000;
  }

  @Override
  public void close() {
    job.close();
  }
}
