package dev.erebus.tests.cluster.job;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.Serializable;
import java.io.UncheckedIOException;

/** Paces a job in other processes. Each value is a file's length, which changes all at once. */
public record Gate(File folder) implements Serializable {
  /** Lets the source emit all numbers below this one. */
  public void openTo(long limit) {
    set("limit", limit);
  }

  /** The input ends at the present limit. */
  public void end() {
    set("ended", 1);
  }

  public void slowDown() {
    set("slow", 1);
  }

  public void speedUp() {
    set("slow", 0);
  }

  /** The limit at which some reader last stood. */
  public long reached() {
    return get("reached");
  }

  void reach(long limit) {
    set("reached", limit);
  }

  public long limit() {
    return get("limit");
  }

  boolean hasEnded() {
    return get("ended") > 0;
  }

  boolean isSlow() {
    return get("slow") > 0;
  }

  private long get(String name) {
    return new File(folder, name).length();
  }

  private void set(String name, long value) {
    try (RandomAccessFile file = new RandomAccessFile(new File(folder, name), "rw")) {
      file.setLength(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
