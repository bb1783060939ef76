package org.apache.flink.api.common.functions;

/** Stands for Flink's interface, so that the tests need only a JDK. */
public interface MapFunction<T, O> extends java.io.Serializable {
  O map(T tuple);
}
