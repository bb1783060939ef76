package dev.erebus.internal.flink;

import java.lang.reflect.InvocationHandler;
import java.util.function.Consumer;

/** Tells when a broadcast function is within {@code applyToKeyedState}, which sets each key. */
public final class KeyVisits {
  private KeyVisits() {}

  /**
   * The listener gets true before each such call and false after it. The function's context uses
   * its state backend for nothing else, so no other work goes through the proxy.
   */
  public static void listen(Object opened, Consumer<Boolean> listener) {
    if (!Reflection.extendsFlinks(opened, "CoBroadcastWithKeyedOperator")) {
      return;
    }
    Object context = Reflection.get(opened, "rwContext");
    Object backend = Reflection.get(context, "keyedStateBackend");
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          listener.accept(true);
          try {
            return Reflection.forward(backend, method, arguments);
          } finally {
            listener.accept(false);
          }
        };
    Reflection.set(context, "keyedStateBackend", Reflection.proxy(backend, handler));
  }
}
