/**
 * What runs in place of a job's operators, and fills their taps. The filter, the window and the
 * interval join are subclasses of Flink's; {@link dev.erebus.internal.operator.WatchedFilter} is
 * the simplest. The rest stand in for Flink's operator and forward to it, through {@code Delegate}.
 */
@NullMarked
package dev.erebus.internal.operator;

import org.jspecify.annotations.NullMarked;
