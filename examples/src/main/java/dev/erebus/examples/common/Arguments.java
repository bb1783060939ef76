package dev.erebus.examples.common;

import static java.util.stream.Collectors.joining;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.apache.flink.configuration.Configuration;

/** A parsed command line: the values of declared options, and settings to pass on to Flink. */
public final class Arguments {
  private final Map<Option, String> values = new HashMap<>();
  private final Map<String, String> settings = new HashMap<>();

  private Arguments() {}

  /** Takes {@code --name value} and {@code --name=value}. The last of a repeated option counts. */
  public static Arguments parse(List<Option> options, String... words) {
    Arguments arguments = new Arguments();
    Deque<String> rest = new ArrayDeque<>(List.of(words));
    while (!rest.isEmpty()) {
      arguments.readNext(options, rest);
    }
    return arguments;
  }

  private void readNext(List<Option> options, Deque<String> rest) {
    String word = rest.pop();
    String[] parts = word.split("=", 2);
    String name = parts[0];
    boolean valueAttached = parts.length == 2;

    if (name.startsWith("-D")) {
      if (!valueAttached || name.equals("-D")) {
        throw new BadInputException("'" + word + "' is not a setting; write -Dkey=value");
      }
      settings.put(name.substring(2), parts[1]);
    } else if (name.startsWith("--erebus.")) {
      settings.put(name.substring(2), valueAttached ? parts[1] : takeValue(name + " VALUE", rest));
    } else {
      Option option = find(options, name);
      if (option.takesValue()) {
        values.put(option, valueAttached ? parts[1] : takeValue(option.synopsis(), rest));
      } else if (valueAttached) {
        throw new BadInputException(name + " takes no value");
      } else {
        values.put(option, "");
      }
    }
  }

  private static Option find(List<Option> options, String name) {
    for (Option option : options) {
      if (option.name.equals(name)) {
        return option;
      }
    }
    String known = options.stream().map(Option::toString).collect(joining(", "));
    throw new BadInputException(
        "unknown option '" + name + "'; accepted: " + known + ", --erebus.KEY, -Dkey=value");
  }

  private static String takeValue(String synopsis, Deque<String> rest) {
    if (rest.isEmpty() || rest.peek().startsWith("--")) {
      throw new BadInputException("a value is missing; write " + synopsis);
    }
    return rest.pop();
  }

  public boolean has(Option option) {
    return values.containsKey(option);
  }

  public Optional<String> text(Option option) {
    String value = values.get(option);
    if (value != null && value.isEmpty()) {
      throw new BadInputException("a value is missing; write " + option.synopsis());
    }
    return Optional.ofNullable(value);
  }

  public long wholeNumber(Option option, long min, long max, long fallback) {
    if (!has(option)) {
      return fallback;
    }
    String accepted = "a whole number from " + min + " to " + max;
    long number;
    try {
      number = Long.parseLong(values.get(option));
    } catch (NumberFormatException e) {
      throw refusal(option, accepted);
    }
    if (number < min || number > max) {
      throw refusal(option, accepted);
    }
    return number;
  }

  public OptionalDouble positiveNumber(Option option) {
    if (!has(option)) {
      return OptionalDouble.empty();
    }
    String value = values.get(option);
    if (!value.matches("\\d*\\.?\\d+([eE]\\d)?") || Double.parseDouble(value) == 0) {
      throw refusal(option, "a number above 0");
    }
    return OptionalDouble.of(Double.parseDouble(value));
  }

  /** The {@code -Dkey=value} and {@code --erebus.key value} arguments. */
  public Configuration settings() {
    return Configuration.fromMap(settings);
  }

  private BadInputException refusal(Option option, String accepted) {
    return new BadInputException(
        option + " takes " + accepted + ", not '" + values.get(option) + "'");
  }
}
