package dev.erebus.tests.harness;

import java.io.Serializable;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Lets a test and the operators of its job use one object, although Flink serialises them. */
public final class Shared<T> implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Map<UUID, Object> OBJECTS = new ConcurrentHashMap<>();

  private final UUID id = UUID.randomUUID();

  public Shared(T object) {
    OBJECTS.put(id, object);
  }

  @SuppressWarnings("unchecked")
  public T get() {
    return (T) OBJECTS.get(id);
  }
}
