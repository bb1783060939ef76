package dev.erebus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.erebus.TranslatedPredicate.Match;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TranslatorTest {
  private static final String GRAPH =
      """
      {"version": 1, "operators": [
        {"name": "S", "kind": "source", "output": {"usage": "double"}},
        {"name": "F", "kind": "filter", "inputs": [{"from": "S"}]},
        {"name": "A", "kind": "aggregate", "window": {"size": 60},
         "inputs": [{"from": "F", "maps": {"rounded": "round(usage)"}}],
         "output": {"rounded": "long", "diff": "double"}},
        {"name": "K", "kind": "sink", "inputs": [{"from": "A"}]}]}
      """;

  private final Translator translator = Translator.of(GRAPH);

  @Test
  void describesATranslation() {
    TranslatedPredicate at =
        translator.translate("rounded < 30 AND diff > 4 AND rowtime BETWEEN 125 AND 229").at("f");

    assertThat(translator.inputs()).containsExactly("F", "A", "K");
    assertThat(at.input()).isEqualTo("F");
    assertThat(at).hasToString("rowtime >= 120 AND rowtime < 180 AND round(usage) < 30");
    assertThat(at.match()).isEqualTo(Match.PARTIAL);
    assertThat(at.from()).hasValue(120);
    assertThat(at.to()).hasValue(180);
    assertThat(at.isUnsatisfiable()).isFalse();
    assertThat(at.ignored()).extracting(IgnoredCondition::condition).containsExactly("diff > 4");
    assertThat(at.ignored().get(0).reason()).contains("A");
  }

  @Test
  void timeExcludesATupleOnlyIfItHasOne() {
    TranslatedPredicate at = translator.translate("rowtime BETWEEN 125 AND 229").at("F");
    Map<String, Double> tuple = Map.of("usage", 1.0);

    assertThat(at.test(tuple, 179)).isTrue();
    assertThat(at.test(tuple, 180)).isFalse();
    assertThat(at.test(tuple)).isTrue();
  }

  @Test
  void aRangeCanBeUnboundedOrEmpty() {
    TranslatedPredicate unbounded = translator.translate("diff > 4").at("F");
    assertThat(unbounded.match()).isEqualTo(Match.NONE);
    assertThat(unbounded.from()).isEmpty();
    assertThat(unbounded.to()).isEmpty();

    TranslatedPredicate empty = translator.translate("rowtime BETWEEN 125 AND 170").at("F");
    assertThat(empty.isUnsatisfiable()).isTrue();
    assertThat(empty.from()).isPresent().isEqualTo(empty.to());
    assertThat(empty.test(Map.of())).isFalse();
  }

  @Test
  void aPredicateCanBeAboutAnyOperator() {
    TranslatedPredicate at = translator.translate("usage > 1", "F").at("F");
    assertThat(at.match()).isEqualTo(Match.EXACT);
    assertThat(at.text()).isEqualTo("usage > 1");
  }

  @Test
  void mistakesAreExplained() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> translator.translate("dif > 4"))
        .withMessageContainingAll("(column 1)", "did you mean diff?");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> translator.translate("diff > 4").at("G"))
        .withMessageContaining("no operator is named G");
    assertThatIllegalArgumentException().isThrownBy(() -> Translator.of("{"));

    GraphBuilder twoSinks =
        new GraphBuilder().source("S").output(int.class).sink("K1", "S").sink("K2", "S");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> twoSinks.build().translate("value > 1"))
        .withMessageContainingAll("K1, K2", "pass the operator");
  }

  @Test
  void aPredicateOutlivesItsTranslatorAndServesManyThreads() {
    TranslatedPredicate at = Translator.of(GRAPH).translate("rounded < 300").at("F");
    System.gc();

    IntStream matching =
        IntStream.range(0, 2000)
            .parallel()
            .peek(usage -> translator.translate("diff > " + usage))
            .filter(usage -> at.test(Map.of("usage", usage)));
    assertThat(matching.count()).isEqualTo(300);
  }

  @Test
  void needsOnlyTheJdkAndLetsItsClassLoaderGo() throws Exception {
    WeakReference<ClassLoader> loader = translateInOwnLoader();
    for (int attempt = 0; attempt < 100 && loader.get() != null; attempt++) {
      System.gc();
    }
    assertThat(loader.get()).isNull();
  }

  private static WeakReference<ClassLoader> translateInOwnLoader() throws Exception {
    String natives = Translator.class.getResource("/dev/erebus/native/").toString();
    URL[] ours = {
      Translator.class.getProtectionDomain().getCodeSource().getLocation(),
      URI.create(natives.replace("dev/erebus/native/", "")).toURL()
    };
    try (URLClassLoader loader = new URLClassLoader(ours, ClassLoader.getPlatformClassLoader())) {
      Class<?> type = loader.loadClass(Translator.class.getName());
      Object translator = type.getMethod("of", String.class).invoke(null, GRAPH);
      assertThat(type.getMethod("translate", String.class).invoke(translator, "rounded = 1"))
          .asString()
          .startsWith("F: round(usage) = 1\n");
      return new WeakReference<>(loader);
    }
  }
}
