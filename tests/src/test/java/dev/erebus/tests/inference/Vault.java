package dev.erebus.tests.inference;

import java.util.Map;

/** Secrets in a job's own code, which the compiler may copy into the classes that use them. */
final class Vault {
  static final String API_TOKEN = "hush-constant";
  static final String DATABASE = "jdbc:postgresql://db/shop?password=hush-address";
  static final Map<String, String> SETTINGS = Map.of("db.password", "hush-setting");

  private Vault() {}

  static String signingKey() {
    return "hush-method";
  }
}
