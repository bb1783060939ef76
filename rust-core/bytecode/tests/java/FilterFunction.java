package org.apache.flink.api.common.functions;

/** Stands for Flink's interface, so that the tests need only a JDK. */
public interface FilterFunction<T> extends java.io.Serializable {
  boolean filter(T tuple);
}
