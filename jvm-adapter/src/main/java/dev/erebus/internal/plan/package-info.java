/**
 * What happens on the client when a job is submitted. {@link dev.erebus.internal.plan.Submissions}
 * gets each stream graph of an environment. {@code JobGraph} describes its operators to the engine,
 * and instruments them by the plan that comes back. The settings and a user's declarations are read
 * here too.
 */
@NullMarked
package dev.erebus.internal.plan;

import org.jspecify.annotations.NullMarked;
