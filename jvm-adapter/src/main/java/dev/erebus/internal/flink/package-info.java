/**
 * Everything that reaches into Flink's internals by reflection, or that differs between Flink 1.20
 * and 2.x. When the internals are not as expected it throws {@link IllegalStateException}.
 *
 * <p>On the client, {@link dev.erebus.internal.flink.Attachment} catches an environment's stream
 * graphs, and {@link dev.erebus.internal.flink.Node} reads an operator. On a TaskManager, {@link
 * dev.erebus.internal.flink.MonitoredFactory} makes each operator, and has its vitals and its
 * exceptions followed.
 */
@NullMarked
package dev.erebus.internal.flink;

import org.jspecify.annotations.NullMarked;
