package dev.erebus.tests.inference;

/** Constants that the compiler copies into the classes that use them. */
final class Vault {
  static final String API_TOKEN = "hush-constant";
  static final String DATABASE = "jdbc:postgresql://db/shop?password=hush-address";

  private Vault() {}
}
