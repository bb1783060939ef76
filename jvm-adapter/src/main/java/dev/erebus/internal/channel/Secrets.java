package dev.erebus.internal.channel;

import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Words a Kafka client's failure. Its complaint about a malformed setting quotes a part of it. */
final class Secrets {
  private static final Pattern SECRET_KEY =
      Pattern.compile("jaas|password|secret|token|credential|\\.key$");
  private static final Pattern JAAS_WORD =
      Pattern.compile("required|username|password|[\\w.]+LoginModule");

  private final List<Pattern> words;

  Secrets(Map<String, String> settings) {
    words =
        settings.entrySet().stream()
            .filter(setting -> SECRET_KEY.matcher(setting.getKey()).find())
            .flatMap(setting -> Stream.of(setting.getValue().split("[\\s\"'=;]+")))
            .filter(word -> !JAAS_WORD.matcher(word).matches())
            .flatMap(word -> Stream.concat(Stream.of(word), Stream.of(word.split("\\W+"))))
            .filter(word -> !word.isEmpty())
            .sorted(Comparator.comparing(String::length).reversed())
            .map(word -> Pattern.compile("(?i)(?<![\\w-])" + Pattern.quote(word) + "(?![\\w-])"))
            .collect(Collectors.toList());
  }

  /** The messages of a failure and its causes, less every word of a secret setting. */
  String describe(Throwable failure) {
    StringJoiner messages = new StringJoiner(": ");
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Throwable cause = failure; cause != null && seen.add(cause); cause = cause.getCause()) {
      String message = cause.getMessage();
      if (message == null || cause instanceof LinkageError) {
        messages.add(cause.toString());
      } else if (!messages.toString().contains(message)) {
        messages.add(message);
      }
    }
    String text = messages.toString();
    for (Pattern word : words) {
      text = word.matcher(text).replaceAll("***");
    }
    return text;
  }
}
