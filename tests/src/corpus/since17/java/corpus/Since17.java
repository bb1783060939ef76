package corpus;

import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Records, switch expressions and patterns. */
final class Since17 {
  private Since17() {}

  public record Pair(String key, int number) {}

  static void addTo(Corpus corpus) {
    corpus.map(
        "record",
        "key number",
        TypeInformation.of(Pair.class),
        in -> new Pair(in.s, new Pair(in.t, in.j).number() + 1));
    corpus.map(
        "switch expression",
        "i s",
        in ->
            new Out()
                .i(
                    switch (in.level) {
                      case LOW -> 1;
                      case MID, HIGH -> in.j;
                    })
                .s(
                    switch (in.s) {
                      case "a", "b" -> "letter";
                      default -> in.s;
                    }));
    corpus.map(
        "pattern",
        "i",
        in -> {
          Object boxed = in.n;
          return new Out().i(boxed instanceof Integer number ? number : -1);
        });
    corpus.window(
        "record key",
        "s i",
        in -> new Pair(in.key, in.j / 2),
        TypeInformation.of(Pair.class),
        windows ->
            windows.apply(
                (key, window, tuples, out) -> out.collect(new Out().s(key.key()).i(key.number())),
                TypeInformation.of(Out.class)));
  }
}
