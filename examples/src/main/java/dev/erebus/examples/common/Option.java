package dev.erebus.examples.common;

/** A command-line option and its line of {@code --help}. */
public final class Option {
  final String name;
  private final String placeholder;
  private final String help;

  private Option(String name, String placeholder, String help) {
    this.name = name;
    this.placeholder = placeholder;
    this.help = help;
  }

  public static Option withValue(String name, String placeholder, String help) {
    return new Option(name, placeholder, help);
  }

  public static Option flag(String name, String help) {
    return new Option(name, "", help);
  }

  boolean takesValue() {
    return !placeholder.isEmpty();
  }

  String synopsis() {
    return takesValue() ? name + " " + placeholder : name;
  }

  String helpLine() {
    return String.format("  %-26s%s", synopsis(), help);
  }

  @Override
  public String toString() {
    return name;
  }
}
