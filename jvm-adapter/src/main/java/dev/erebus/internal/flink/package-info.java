/**
 * Everything that reaches into Flink's internals by reflection, or that differs between Flink 1.20
 * and 2.x. When the internals are not as expected it throws {@link IllegalStateException}.
 */
package dev.erebus.internal.flink;
