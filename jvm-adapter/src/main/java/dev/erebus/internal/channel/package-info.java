/**
 * The job's side of each kind of {@link dev.erebus.internal.channel.Channel}: a folder, a remote
 * file system or Kafka. An {@link dev.erebus.internal.channel.Address} travels with the job, and
 * opens one on each TaskManager. The files are opaque here.
 */
@NullMarked
package dev.erebus.internal.channel;

import org.jspecify.annotations.NullMarked;
