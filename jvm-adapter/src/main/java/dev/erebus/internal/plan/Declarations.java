package dev.erebus.internal.plan;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a job's author told Erebus in code. The engine checks it against the job's graph. */
public final class Declarations {
  private final List<Map<String, String>> mappings = new ArrayList<>();
  private final List<Expected> expected = new ArrayList<>();
  private @Nullable List<String> watchOnly;

  public void addMapping(String input, String attribute, String expression) {
    mappings.add(
        Map.of(
            "input", Objects.requireNonNull(input, "input"),
            "attribute", Objects.requireNonNull(attribute, "attribute"),
            "expression", Objects.requireNonNull(expression, "expression")));
  }

  public void watchOnly(String... operators) {
    if (watchOnly == null) {
      watchOnly = new ArrayList<>();
    }
    watchOnly.addAll(List.of(operators));
  }

  public Expected expect(String predicate) {
    Expected added = new Expected(expected.size(), Objects.requireNonNull(predicate, "predicate"));
    expected.add(added);
    return added;
  }

  /** Whether a test is going to assert something of the job. */
  boolean isUnderTest() {
    return !expected.isEmpty();
  }

  void noteWatched(RunReader run) {
    expected.forEach(each -> each.noteWatched(run));
  }

  void noteUnwatched(String why) {
    expected.forEach(each -> each.noteUnwatched(why));
  }

  Map<String, Object> describe() {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("mappings", mappings);
    json.put("watch_only", watchOnly);
    json.put("expected", expected.stream().map(Expected::describe).collect(Collectors.toList()));
    return json;
  }
}
