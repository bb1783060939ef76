package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.RandomAccess;

/** Lists that are read from collections. */
final class CollectionColumn extends RepeatedColumn {
  private final MethodHandle writeElement;

  CollectionColumn(Layout layout, Shape element) {
    super(layout, element);
    this.writeElement = child(0).writer(Object.class);
  }

  @Override
  MethodHandle valueWriter() {
    return Handles.bind(this, "write", Handles.writerType(Collection.class));
  }

  void write(Collection<?> collection, int slot) throws Throwable {
    int size = collection.size();
    int start = claim(slot, size);
    if (collection instanceof RandomAccess && collection instanceof List) {
      List<?> list = (List<?>) collection;
      for (int i = 0; i < size; i++) {
        writeElement.invokeExact((Object) list.get(i), start + i);
      }
      return;
    }
    Iterator<?> elements = collection.iterator();
    for (int i = 0; i < size; i++) {
      writeElement.invokeExact((Object) elements.next(), start + i);
    }
    if (elements.hasNext()) {
      throw UnreadableValue.INSTANCE;
    }
  }
}
