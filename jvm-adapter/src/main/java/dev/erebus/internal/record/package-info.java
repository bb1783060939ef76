/**
 * Turns a stream's Java type into a schema ({@link dev.erebus.internal.record.TupleShape}) and
 * copies its tuples into arrays in Arrow layout ({@link dev.erebus.internal.record.BatchWriter}).
 *
 * <p>A {@code Shape} is the serialisable description of a value, made on the client. Each writer
 * turns it into a {@code Column}, which owns the buffers and the method handle that fills them.
 */
@NullMarked
package dev.erebus.internal.record;

import org.jspecify.annotations.NullMarked;
