package dev.erebus.tests.sql;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.sql.Network.Link;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the example of reachability and cheapest paths, and holds the provenance of all that A
 * reaches against a search made anew after each change. {@code GENERATED_SEED=N} chooses other
 * links to delete, and to do without.
 */
class LinksTest {
  private static final Path EXAMPLES = Path.of(System.getProperty("test.sql.examples"));
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path folder;

  private final Random random =
      new Random(Long.parseLong(System.getenv().getOrDefault("GENERATED_SEED", "1").split(",")[0]));
  private final Set<Link> links = new HashSet<>();

  /** For each node that A reaches no more, the deletion after which a search first missed it. */
  private final Map<String, Link> cutOffBy = new HashMap<>();

  private final Set<String> fatesSeen = new HashSet<>();
  private SqlJob job;
  private int files;

  /** What is said of one result. Its cost is 0 where it has none. */
  private record Told(int cost, Set<Set<Link>> derivations, String fate, boolean isExact) {}

  @Test
  void provenanceAgreesWithASearchAfterEachDeletion() throws IOException {
    try (SqlJob started = new SqlJob(folder, "erebus.provenance=true", "parallelism.default=1")) {
      job = started;
      start();
      change(Files.readAllLines(EXAMPLES.resolve("links-inserted.json")));
      Set<Link> all = Set.copyOf(links);
      assertThat(all).hasSize(400);
      assertThat(all.stream().map(Link::src).distinct()).hasSize(100);
      check();

      List<String> deletions = Files.readAllLines(EXAMPLES.resolve("links-deleted.json"));
      for (String deletion : deletions) {
        change(List.of(deletion));
        check();
      }
      for (int round = 0; round < 2; round++) {
        Link link = onAPath();
        change(
            List.of(
                JSON.writeValueAsString(
                    Map.of("type", "DELETE", "data", List.of(link, link.back())))));
        check();
      }
      CompletableFuture<?> meanwhile = CompletableFuture.runAsync(() -> checkDeletions(all));
      Answer answer = job.cli.ask("src = 'A' AND dst = 'D'", "--of", "reachable");
      assertThat(SqlJob.cause(answer.hasVerdict("missing")))
          .isEqualTo(
              "reachable had the row (src='A' dst='D'), which was taken back: its last derivations"
                  + " were lost when links took back (src='C' dst='D' cost=2), then (src='n04'"
                  + " dst='D' cost=9).");
      meanwhile.join();
      assertThat(fatesSeen).containsExactlyInAnyOrder("derivable", "vanishes", "changes");
    }
  }

  private void start() throws IOException {
    Path watched = Files.createDirectory(folder.resolve("links"));
    String script =
        Files.readString(EXAMPLES.resolve("links.sql"))
            .replaceAll("(?m)^(--|SET ).*\n", "")
            .replace("${links}", watched.toString());
    List<String> statements = List.of(script.strip().split(";\n\n"));
    statements.subList(0, statements.size() - 1).forEach(job.tables::executeSql);
    job.start(statements.get(statements.size() - 1));
  }

  private void change(List<String> lines) throws IOException {
    for (String line : lines) {
      JsonNode change = JSON.readTree(line);
      Set<String> before = Network.paths(links, "A").keySet();
      boolean inserts = change.get("type").asText().equals("INSERT");
      for (JsonNode row : change.get("data")) {
        assertThat(inserts ? links.add(Link.of(row)) : links.remove(Link.of(row))).isTrue();
      }
      before.removeAll(Network.paths(links, "A").keySet());
      before.forEach(node -> cutOffBy.put(node, Link.of(change.at("/data/0"))));
    }
    Path file = Files.write(folder.resolve("next"), lines);
    Files.move(file, folder.resolve("links/" + files++));
  }

  /** A link that is on many paths is the likelier. */
  private Link onAPath() {
    List<Link> used =
        Network.paths(links, "A").values().stream()
            .flatMap(Set::stream)
            .flatMap(Set::stream)
            .sorted(comparing(Link::toString))
            .toList();
    return used.get(random.nextInt(used.size()));
  }

  private void check() {
    Link lost = onAPath();
    Map<String, Told> reachable = new TreeMap<>();
    Map<String, Told> cheapest = new TreeMap<>();
    Network.paths(links, "A")
        .forEach(
            (node, paths) -> {
              Set<Set<Link>> best = Network.cheapest(paths);
              boolean stays = paths.stream().anyMatch(path -> !path.contains(lost));
              boolean costStays = best.stream().anyMatch(path -> !path.contains(lost));
              String fate = costStays ? "derivable" : stays ? "changes" : "vanishes";
              reachable.put(node, new Told(0, paths, stays ? "derivable" : "vanishes", true));
              cheapest.put(node, new Told(Network.cost(best.iterator().next()), best, fate, true));
              fatesSeen.add(fate);
            });
    // The job has no end, so it is asked until it has taken the change in.
    CompletableFuture<?> meanwhile =
        CompletableFuture.runAsync(
            () -> Await.value(() -> told("reachable", lost), reachable::equals));
    Await.value(() -> told("cheapest", lost), cheapest::equals);
    meanwhile.join();
  }

  private Stream<JsonNode> results(String table, String... options) {
    Stream<String> question = Stream.of("src = 'A'", "--of", table, "--limit", "all");
    String[] words = Stream.concat(question, Stream.of(options)).toArray(String[]::new);
    return job.cli.run("jsonl", "ask", words).jsonLines().stream()
        .filter(row -> row.get("at").asText().equals(table) && row.has("why"));
  }

  private Map<String, Told> told(String table, Link lost) {
    Map<String, Told> told = new TreeMap<>();
    String condition = "src = '%s' AND dst = '%s'".formatted(lost.src(), lost.dst());
    for (JsonNode row : results(table, "--without", condition).toList()) {
      JsonNode why = row.get("why");
      List<Link> sources = linksIn(why.get("sources"));
      Set<Set<Link>> derivations = new HashSet<>();
      for (JsonNode places : why.path("derivations")) {
        Set<Link> path = new HashSet<>();
        places.forEach(at -> path.add(sources.get(at.asInt())));
        derivations.add(path);
      }
      told.merge(
          row.at("/tuple/dst").asText(),
          new Told(
              row.at("/tuple/cost").asInt(),
              derivations.isEmpty() ? Set.of(Set.copyOf(sources)) : derivations,
              why.get("without").asText(),
              why.get("exact").asBoolean()),
          (one, other) -> new Told(0, Set.of(), "two results", false));
    }
    return told;
  }

  private static List<Link> linksIn(JsonNode sources) {
    List<Link> found = new ArrayList<>();
    sources.forEach(source -> found.add(Link.of(source.get("tuple"))));
    return found;
  }

  /** Those that are named are enough to cut the node off, and the last is the one that did. */
  private void checkDeletions(Set<Link> all) {
    Map<String, List<Link>> named = new HashMap<>();
    results("reachable", "--why")
        .filter(row -> row.get("why").has("deletions"))
        .forEach(
            row -> named.put(row.at("/tuple/dst").asText(), linksIn(row.at("/why/deletions"))));
    assertThat(named.keySet()).isEqualTo(cutOffBy.keySet()).hasSizeGreaterThan(1);
    Map<String, Set<Set<Link>>> once = Network.paths(all, "A");
    named.forEach(
        (node, deletions) -> {
          Link last = cutOffBy.get(node);
          assertThat(deletions)
              .as(node)
              .doesNotContainAnyElementsOf(links)
              .last()
              .isIn(last, last.back());
          assertThat(once.get(node).stream().flatMap(Set::stream).collect(toSet()))
              .as(node)
              .containsAll(deletions);
          assertThat(once.get(node))
              .as(node)
              .allMatch(path -> deletions.stream().anyMatch(path::contains));
        });
  }
}
