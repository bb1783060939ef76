package dev.erebus.examples;

import dev.erebus.examples.source.Cursor;
import dev.erebus.examples.source.Feed;
import java.util.ArrayList;
import java.util.List;

/** Reads whole feeds for tests. */
public final class Feeds {
  private Feeds() {}

  public static <T> List<T> readAll(Feed<T> feed) {
    List<T> records = new ArrayList<>();
    try (Cursor<T> cursor = feed.open()) {
      for (T record = cursor.next(); record != null; record = cursor.next()) {
        records.add(record);
      }
    }
    return records;
  }
}
