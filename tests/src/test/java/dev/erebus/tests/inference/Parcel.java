package dev.erebus.tests.inference;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A tuple with an attribute of each kind that code can change. */
public class Parcel {
  public int id;
  public String town = "oslo";
  public int[] sizes = {1};
  public List<String> notes = new ArrayList<>();
  public Map<String, String> labels = new HashMap<>();
  public Sender sender = new Sender();

  public Parcel() {}

  Parcel(int id) {
    this.id = id;
  }

  public int getId() {
    return id;
  }

  /** Changes the town, and returns it. */
  String shout() {
    town = "OSLO";
    return town;
  }

  /** A subclass has more to say. */
  boolean isReady() {
    return id >= 0;
  }

  @Override
  public String toString() {
    return new StringBuilder().append(id).append(town).append(notes).toString();
  }

  /** An object within a tuple. */
  public static class Sender {
    public String name = "ann";
  }
}
