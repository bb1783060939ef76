package org.apache.flink.api.common.functions;

/** Stands in for Flink's. */
public interface MapFunction<T, O> {
  O map(T value);
}
