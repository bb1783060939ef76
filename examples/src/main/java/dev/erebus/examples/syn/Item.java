package dev.erebus.examples.syn;

/** A synthetic tuple. */
public final class Item {
  public long id;

  /** Whether F1 keeps it. */
  public boolean keep;

  /** Uniform from 0 to 99, whatever the other fields are. */
  public int tag;

  public double value;

  public Item() {}

  public Item(long id, boolean keep, int tag, double value) {
    this.id = id;
    this.keep = keep;
    this.tag = tag;
    this.value = value;
  }

  /** One line of JSON, as the sink writes it. */
  @Override
  public String toString() {
    return "{\"id\":" + id + ",\"keep\":" + keep + ",\"tag\":" + tag + ",\"value\":" + value + "}";
  }
}
