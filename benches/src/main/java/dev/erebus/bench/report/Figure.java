package dev.erebus.bench.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A part of a report, with the data that it was made from. */
public record Figure(
    String title,
    List<String> notes,
    List<Table> tables,
    List<Plot> plots,
    Map<String, Object> data) {
  public static Figure titled(String title, String... notes) {
    return new Figure(
        title,
        new ArrayList<>(List.of(notes)),
        new ArrayList<>(),
        new ArrayList<>(),
        new LinkedHashMap<>());
  }

  public String markdown() {
    StringBuilder text = new StringBuilder("## " + title + "\n\n");
    tables.forEach(table -> text.append(table.markdown()).append('\n'));
    notes.forEach(note -> text.append(note).append('\n'));
    return text.toString();
  }
}
