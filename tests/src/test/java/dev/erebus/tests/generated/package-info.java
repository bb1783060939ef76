/**
 * Random jobs, run on Flink, whose answers are held against a model.
 *
 * <p>Start at {@link dev.erebus.tests.generated.GeneratedJobsTest}. The {@code Generator} makes a
 * {@code Plan} from a seed: operators, and a script of what the sources give. Each {@code Operator}
 * is written twice, as ordinary code for Flink and as plain Java for the {@code Model}, which uses
 * nothing of Flink's or of Erebus's. A {@code Trial} plays the script to both and asks {@code
 * Question}s, and the {@code Judge} says which claims in an answer the model contradicts.
 */
package dev.erebus.tests.generated;
