package dev.erebus.bench.agent;

import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Stands in for a sink's operator factory, and hashes each input as Flink would serialise it. */
final class DigestingFactory implements InvocationHandler, Serializable {
  private static final long serialVersionUID = 1L;

  private final Serializable original;
  private final TypeSerializer<Object> serializer;
  private final String sink;

  @SuppressWarnings("unchecked")
  private DigestingFactory(StreamNode node, String sink) {
    this.original = node.getOperatorFactory();
    this.serializer = (TypeSerializer<Object>) node.getTypeSerializersIn()[0];
    this.sink = sink;
  }

  /** By reflection, since Flink 1.20 has no setter. */
  static void install(StreamNode node, String sink) {
    try {
      Field factory = StreamNode.class.getDeclaredField("operatorFactory");
      factory.setAccessible(true);
      factory.set(node, proxy(node.getOperatorFactory(), new DigestingFactory(node, sink)));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot check outputs on this version of Flink", e);
    }
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    Object result = forward(original, method, arguments);
    return method.getName().equals("createStreamOperator") ? digesting(result) : result;
  }

  private Object digesting(Object operator) throws NoSuchAlgorithmException {
    TypeSerializer<Object> own = serializer.duplicate();
    DataOutputSerializer bytes = new DataOutputSerializer(256);
    MessageDigest hash = MessageDigest.getInstance("SHA-256");
    return proxy(
        operator,
        (proxy, method, arguments) -> {
          if (method.getName().equals("processElement")) {
            bytes.clear();
            own.serialize(((StreamRecord<?>) arguments[0]).getValue(), bytes);
            hash.update(bytes.getSharedBuffer(), 0, bytes.length());
            SinkDigests.add(sink, hash.digest());
          }
          return forward(operator, method, arguments);
        });
  }

  private static Object proxy(Object original, InvocationHandler handler) {
    Set<Class<?>> interfaces = new LinkedHashSet<>();
    for (Class<?> type = original.getClass(); type != null; type = type.getSuperclass()) {
      for (Class<?> implemented : type.getInterfaces()) {
        if (implemented.getName().startsWith("dev.erebus.internal.")) {
          // Its methods may name classes that only Flink 2 has, and a proxy would load them.
          interfaces.addAll(List.of(implemented.getInterfaces()));
        } else if (Modifier.isPublic(implemented.getModifiers())) {
          interfaces.add(implemented);
        }
      }
    }
    return Proxy.newProxyInstance(
        original.getClass().getClassLoader(), interfaces.toArray(new Class<?>[0]), handler);
  }

  private static Object forward(Object target, Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
