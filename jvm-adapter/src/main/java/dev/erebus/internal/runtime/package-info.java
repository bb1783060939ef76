/**
 * What runs on a TaskManager between the operators and the library. An operator gets its part of
 * the plan as a {@link dev.erebus.internal.runtime.Watch}, and fills each {@link
 * dev.erebus.internal.runtime.Tap} of its subtask's {@link dev.erebus.internal.runtime.Recorder}.
 * One {@code Worker} for each run has the threads that tick the recorders, read each {@link
 * dev.erebus.internal.runtime.Monitor}, and carry files to and from the channel.
 */
@NullMarked
package dev.erebus.internal.runtime;

import org.jspecify.annotations.NullMarked;
