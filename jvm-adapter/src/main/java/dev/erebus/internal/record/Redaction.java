package dev.erebus.internal.record;

import java.util.Collection;
import java.util.Locale;
import java.util.Set;

/** Decides which attribute paths a user's redacted names cover. */
final class Redaction {
  private final Collection<String> names;
  private final Set<String> matched;

  Redaction(Collection<String> names, Set<String> matched) {
    this.names = names;
    this.matched = matched;
  }

  boolean isEmpty() {
    return names.isEmpty();
  }

  /** Returns whether any name covers the path, and notes each one that does. */
  boolean match(String path) {
    boolean found = false;
    for (String name : names) {
      if (segments(path).endsWith(segments(name))) {
        matched.add(name);
        found = true;
      }
    }
    return found;
  }

  private static String segments(String path) {
    return '.' + path.toLowerCase(Locale.ROOT);
  }
}
