package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.util.Iterator;
import java.util.Map;

/** Maps, as a run of keys and a run of values in the map's own order. */
final class MapColumn extends RepeatedColumn {
  private final MethodHandle writeKey;
  private final MethodHandle writeValue;

  MapColumn(Layout layout, Shape key, Shape value) {
    super(layout, key, value);
    this.writeKey = child(0).writer(Object.class);
    this.writeValue = child(1).writer(Object.class);
  }

  @Override
  MethodHandle valueWriter() {
    return Handles.bind(this, "write", Handles.writerType(Map.class));
  }

  void write(Map<?, ?> map, int slot) throws Throwable {
    int size = map.size();
    int start = claim(slot, size);
    Iterator<? extends Map.Entry<?, ?>> entries = map.entrySet().iterator();
    for (int i = 0; i < size; i++) {
      Map.Entry<?, ?> entry = entries.next();
      writeKey.invokeExact((Object) entry.getKey(), start + i);
      writeValue.invokeExact((Object) entry.getValue(), start + i);
    }
    if (entries.hasNext()) {
      throw UnreadableValue.INSTANCE;
    }
  }
}
