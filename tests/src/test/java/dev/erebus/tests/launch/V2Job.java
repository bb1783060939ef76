package dev.erebus.tests.launch;

import org.apache.flink.datastream.api.ExecutionEnvironment;

/** Begins a job in the DataStream V2 API. */
public final class V2Job {
  private V2Job() {}

  public static void main(String[] args) throws Exception {
    ExecutionEnvironment.getInstance();
    System.err.println("it has its environment");
  }
}
