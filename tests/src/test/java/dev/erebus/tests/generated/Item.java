package dev.erebus.tests.generated;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.OutputTag;

/** The tuple of every stream in a generated job. The model has its own, {@link Row}. */
public final class Item {
  static final TypeInformation<Item> TYPE = TypeInformation.of(Item.class);

  /** The tag of any operator's one side output. */
  static final OutputTag<Item> ASIDE = new OutputTag<>("aside", TYPE);

  public int id;
  public int key;
  public int amount;
  public String tag;
  public long time;

  public Item() {}

  Item(int id, int key, int amount, String tag, long time) {
    this.id = id;
    this.key = key;
    this.amount = amount;
    this.tag = tag;
    this.time = time;
  }

  Item withAmount(int other) {
    return new Item(id, key, other, tag, time);
  }

  void add(int more) {
    amount += more;
  }

  @Override
  public String toString() {
    return new Row(id, key, amount, tag, time).toString();
  }
}
