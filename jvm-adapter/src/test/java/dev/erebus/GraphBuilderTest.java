package dev.erebus;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GraphBuilderTest {
  record Node(int id, List<String> names, Map<String, Long> counts, Node next) {}

  @Test
  void writesTheGraphFile() {
    GraphBuilder graph = new GraphBuilder();
    graph.source("S").attribute("id", int.class).filter("F", "S").timestamps("T", "S");
    graph.union("U", "F", "T").opaque("O", "S").output(long.class);
    graph.join("J", "U", "O").window(ofMillis(20), ofMillis(10), ofMillis(5)).key("id", "value");
    graph.attribute("id", int.class).mapping("J.left", "id", "id");
    graph.aggregate("A", "J").window(ofMillis(60)).output(int[].class);
    graph.map("M", "A").output(Node.class).sink("K", "M");

    assertThat(graph.toJson())
        .isEqualToIgnoringWhitespace(
            """
            {"version": 1, "operators": [
              {"name": "S", "kind": "source", "output": {"id": "int"}},
              {"name": "F", "kind": "filter", "inputs": [{"from": "S"}]},
              {"name": "T", "kind": "timestamps", "inputs": [{"from": "S"}]},
              {"name": "O", "kind": "opaque", "inputs": [{"from": "S"}], "output": {"value": "long"}},
              {"name": "J", "kind": "join", "window": {"size": 20, "slide": 10, "offset": 5},
               "inputs": [{"from": "F", "side": "left", "key": ["id"], "maps": {"id": "id"}},
                          {"from": "T", "side": "left", "key": ["id"], "maps": {"id": "id"}},
                          {"from": "O", "side": "right", "key": ["value"]}],
               "output": {"id": "int"}},
              {"name": "A", "kind": "aggregate", "window": {"size": 60, "slide": 60, "offset": 0},
               "inputs": [{"from": "J"}], "output": {"value": ["int"]}},
              {"name": "M", "kind": "map", "inputs": [{"from": "A"}],
               "output": {"id": "int", "names": ["string"], "counts": ["string", "long"],
                          "next": "unknown"}},
              {"name": "K", "kind": "sink", "inputs": [{"from": "M"}]}]}
            """);
    assertThat(graph.build().translate("id = 1", "J").at("T")).hasToString("id = 1");
  }

  @Test
  void mistakesAreExplained() {
    GraphBuilder graph = new GraphBuilder().source("S").output(int.class);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> graph.filter("F", "X"))
        .withMessageStartingWith("no operator or union is named X");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> graph.filter("S", "S"))
        .withMessage("the name S is already taken");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> graph.mapping("S", "a", "b"))
        .withMessageStartingWith("no input is named S");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> graph.aggregate("A", "S").output(int.class).build())
        .withMessageStartingWith("A: its window is missing");
  }
}
