package dev.erebus.internal.operator;

import java.util.function.Consumer;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.internal.InternalAppendingState;

/**
 * A window's state, telling when it is emptied, and when it is read, which Flink does just before
 * it calls the function.
 */
final class FiringState<K, W, I, A> implements InternalAppendingState<K, W, I, A, A> {
  private final InternalAppendingState<K, W, I, A, A> state;
  private final Consumer<A> onRead;
  private final Runnable onClear;

  FiringState(InternalAppendingState<K, W, I, A, A> state, Consumer<A> onRead, Runnable onClear) {
    this.state = state;
    this.onRead = onRead;
    this.onClear = onClear;
  }

  @Override
  public A get() throws Exception {
    A contents = state.get();
    onRead.accept(contents);
    return contents;
  }

  @Override
  public void add(I tuple) throws Exception {
    state.add(tuple);
  }

  @Override
  public void clear() {
    state.clear();
    onClear.run();
  }

  @Override
  public void setCurrentNamespace(W window) {
    state.setCurrentNamespace(window);
  }

  @Override
  public A getInternal() throws Exception {
    return state.getInternal();
  }

  @Override
  public void updateInternal(A value) throws Exception {
    state.updateInternal(value);
  }

  @Override
  public TypeSerializer<K> getKeySerializer() {
    return state.getKeySerializer();
  }

  @Override
  public TypeSerializer<W> getNamespaceSerializer() {
    return state.getNamespaceSerializer();
  }

  @Override
  public TypeSerializer<A> getValueSerializer() {
    return state.getValueSerializer();
  }

  @Override
  public byte[] getSerializedValue(
      byte[] keyAndWindow,
      TypeSerializer<K> keys,
      TypeSerializer<W> windows,
      TypeSerializer<A> values)
      throws Exception {
    return state.getSerializedValue(keyAndWindow, keys, windows, values);
  }

  @Override
  public StateIncrementalVisitor<K, W, A> getStateIncrementalVisitor(int most) {
    return state.getStateIncrementalVisitor(most);
  }
}
