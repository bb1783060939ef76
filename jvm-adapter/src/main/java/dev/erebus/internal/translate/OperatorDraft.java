package dev.erebus.internal.translate;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One operator of a graph file that is being built. The engine checks it, later. */
public final class OperatorDraft {
  private final String name;
  private final String kind;
  private final List<Side> sides = new ArrayList<>();
  private final Map<Object, Object> output = new LinkedHashMap<>();
  private final Map<String, Long> window = new LinkedHashMap<>();

  public OperatorDraft(String name, String kind) {
    this.name = name;
    this.kind = kind;
  }

  /** Adds an input. {@code side} is null where there is only one. */
  public void addInput(@Nullable String side, List<String> feeders) {
    sides.add(new Side(side, feeders));
  }

  public void addOutput(Map<?, ?> attributes) {
    output.putAll(attributes);
  }

  public void setWindow(long size, long slide, long offset) {
    window.put("size", size);
    window.put("slide", slide);
    window.put("offset", offset);
  }

  public void addKey(String left, String right) {
    if (sides.size() != 2) {
      throw new IllegalArgumentException(name + ": only a join has a key");
    }
    sides.get(0).key.add(left);
    sides.get(1).key.add(right);
  }

  /** The mappings of each input, by its name, to be added to. */
  public Map<String, Map<String, String>> mappings() {
    Map<String, Map<String, String>> mappings = new LinkedHashMap<>();
    sides.forEach(
        side -> mappings.put(side.name == null ? name : name + "." + side.name, side.maps));
    return mappings;
  }

  /** Its entry in a graph file, ready to be written as JSON. */
  public Map<String, Object> written() {
    Map<String, Object> written = new LinkedHashMap<>();
    written.put("name", name);
    written.put("kind", kind);
    if (!window.isEmpty()) {
      written.put("window", window);
    }
    List<Object> inputs = new ArrayList<>();
    sides.forEach(side -> side.feeders.forEach(feeder -> inputs.add(side.written(feeder))));
    if (!inputs.isEmpty()) {
      written.put("inputs", inputs);
    }
    if (!output.isEmpty()) {
      written.put("output", output);
    }
    return written;
  }

  private static final class Side {
    final @Nullable String name;
    final List<String> feeders;
    final List<String> key = new ArrayList<>();
    final Map<String, String> maps = new LinkedHashMap<>();

    Side(@Nullable String name, List<String> feeders) {
      this.name = name;
      this.feeders = feeders;
    }

    Map<String, Object> written(String feeder) {
      Map<String, Object> written = new LinkedHashMap<>();
      written.put("from", feeder);
      if (name != null) {
        written.put("side", name);
      }
      if (!key.isEmpty()) {
        written.put("key", key);
      }
      if (!maps.isEmpty()) {
        written.put("maps", maps);
      }
      return written;
    }
  }
}
