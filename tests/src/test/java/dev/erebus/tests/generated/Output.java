package dev.erebus.tests.generated;

/** A tuple on an operator's main or side output. */
record Output(int output, Stamped tuple) {}
