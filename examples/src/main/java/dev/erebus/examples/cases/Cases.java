package dev.erebus.examples.cases;

import dev.erebus.examples.common.BadInputException;
import dev.erebus.examples.common.SmallJob;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs one of the cases, or lists them. */
public final class Cases {
  public static final List<Case> ALL =
      Stream.of(
              LateCases.ALL,
              WaitingCases.ALL,
              TimeCases.ALL,
              OutputCases.ALL,
              JoinCases.ALL,
              KeyCases.ALL,
              EndCases.ALL,
              NestedCases.ALL)
          .flatMap(List::stream)
          .collect(Collectors.toUnmodifiableList());

  private Cases() {}

  public static Case named(String name) {
    return ALL.stream()
        .filter(one -> one.name.equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new BadInputException(
                    "there is no case '" + name + "'; give no name to list them"));
  }

  public static void main(String[] args) throws Exception {
    if (args.length == 0 || args[0].equals("--help") || args[0].equals("-h")) {
      System.out.println("usage: case NAME [-Dkey=value ...]\n");
      ALL.forEach(one -> System.out.printf("  %-18s%s%n", one.name, one.summary));
      return;
    }
    SmallJob.run(
        args[0],
        List.of(),
        Arrays.copyOfRange(args, 1, args.length),
        (env, arguments) -> {
          Case chosen = named(args[0]);
          chosen.build(env);
          return chosen.question;
        });
  }
}
