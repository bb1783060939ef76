package dev.erebus.internal.plan;

import org.jspecify.annotations.Nullable;

/**
 * Every {@code erebus.*} key, from which the manual's table is made. None may continue another with
 * a dot, since config.yaml nests keys at their dots, and cannot give a key both a value and
 * children. A group's main key comes first.
 */
enum Setting {
  ENABLED("enabled", "true", "With `false`, the job is submitted untouched."),
  CHANNEL(
      "channel",
      null,
      "A folder, a file system URI or `kafka://host:port/prefix`. A local run uses `.erebus`."),
  DRY_RUN("dry-run", null, "A file to write the job's graph to. Nothing is submitted."),
  ASK(
      "ask",
      null,
      "A condition that is evaluated from the first record, with dates in UTC. `erebus show` gives"
          + " its answer."),
  ASK_OF("ask-of", null, "The sink or operator that this condition is about."),
  ASK_LIMIT("ask-limit", "1000", "How many of its records each input and subtask keeps, or `all`."),
  HISTORY_AGE(
      "history.age",
      "unlimited",
      "With no archive, how far behind the watermark records are kept."),
  HISTORY_MEMORY("history.memory", "64mb", "The cap on memory for each job and TaskManager."),
  ARCHIVE_ENABLED(
      "history.archive.enabled",
      "true",
      "Moves history to the channel as the job runs. It is off by default on Kafka, in a test, and"
          + " with `erebus.history.age`."),
  ARCHIVE_AGE("history.archive.age", "7d", "How long the channel keeps what the job wrote."),
  ARCHIVE_SIZE("history.archive.size", "10gb", "The most that it keeps, over all runs of the job."),
  OVERFLOW(
      "overflow",
      "drop",
      "When the channel is too slow, `drop` records from answers, or `block` the job."),
  PROVENANCE(
      "provenance", "false", "Also stores the records that pass, for `--why` and `erebus trace`."),
  REDACT("redact", null, "The fields that are never stored, separated by commas."),
  MAPPINGS("mappings", null, "The path or URI of a file of mappings."),
  INFER("infer", "true", "With `false`, mappings are not read from the job's code."),
  TRACE("trace", "true", "With `false`, functions are not traced."),
  NATIVE_DIR(
      "native.dir",
      null,
      "Where the native library is unpacked, in place of the temporary directory.");

  static final String PREFIX = "erebus.";

  /** Less the prefix. */
  final String key;

  final @Nullable String fallback;
  final String meaning;

  Setting(String key, @Nullable String fallback, String meaning) {
    this.key = key;
    this.fallback = fallback;
    this.meaning = meaning;
  }

  /** The whole key. */
  @Override
  public String toString() {
    return PREFIX + key;
  }
}
