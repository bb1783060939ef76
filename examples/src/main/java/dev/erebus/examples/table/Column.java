package dev.erebus.examples.table;

import static java.util.stream.Collectors.toSet;

import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** A column of a {@link Table}. Headings match whatever their case, spacing and punctuation. */
public final class Column {
  private final String name;
  private final Set<String> headings;

  public Column(String name, String... otherNames) {
    this.name = name;
    this.headings =
        Stream.concat(Stream.of(name), Stream.of(otherNames)).map(Column::fold).collect(toSet());
  }

  boolean isHeadedBy(String heading) {
    return headings.contains(fold(heading));
  }

  private static String fold(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", "");
  }

  @Override
  public String toString() {
    return name;
  }
}
