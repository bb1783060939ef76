package dev.erebus.internal.record;

import java.io.Serializable;

/**
 * Finds redacted names where only a tuple can show them: as keys of a map, or of JSON in a string.
 * They match in any case.
 */
final class SecretKeys implements Serializable {
  static final SecretKeys NONE = new SecretKeys();

  private static final long serialVersionUID = 1L;

  private final String[] keys;

  SecretKeys(String... keys) {
    this.keys = keys.clone();
  }

  boolean isEmpty() {
    return keys.length == 0;
  }

  boolean includes(String key) {
    return endsAt(key, key.length());
  }

  /**
   * Whether the text has one of the keys in quotes. It also finds a key of JSON that is itself
   * quoted within JSON, or is cut short.
   */
  boolean areQuotedIn(String text) {
    for (int quote = text.indexOf('"'); quote >= 0; quote = text.indexOf('"', quote + 1)) {
      int end = quote;
      while (end > 0 && text.charAt(end - 1) == '\\') {
        end--;
      }
      if (endsAt(text, end)) {
        return true;
      }
    }
    return false;
  }

  private boolean endsAt(String text, int end) {
    for (String key : keys) {
      int start = end - key.length();
      if (text.regionMatches(true, start, key, 0, key.length())
          && (start == 0 || text.charAt(start - 1) == '"' || text.charAt(start - 1) == '.')) {
        return true;
      }
    }
    return false;
  }
}
