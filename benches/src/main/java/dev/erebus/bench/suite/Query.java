package dev.erebus.bench.suite;

import java.util.List;

/** The example jobs. */
enum Query {
  SGA("sga.SmartGrid", 200_000),
  LR("lr.LinearRoad", 500_000),
  MOV("mov.Movies", 100_000),
  CAR("car.Annotations", 2_000),
  SYN("syn.Synthetic", 200_000);

  static final List<Query> REAL = List.of(SGA, LR, MOV, CAR);

  final String mainClass;

  /** Enough source tuples to give results, for the output check. */
  final long shortInput;

  Query(String example, long shortInput) {
    this.mainClass = "dev.erebus.examples." + example;
    this.shortInput = shortInput;
  }
}
