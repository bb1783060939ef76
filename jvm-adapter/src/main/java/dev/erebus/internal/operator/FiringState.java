package dev.erebus.internal.operator;

import static java.util.Objects.requireNonNull;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.internal.InternalAppendingState;
import org.jspecify.annotations.Nullable;

/** A window's state, telling what Flink does with it. */
final class FiringState<K, W, I, A> implements InternalAppendingState<K, W, I, A, A> {
  private final InternalAppendingState<K, W, I, A, A> state;
  private final Listener listener;
  private @Nullable W namespace;

  /**
   * Is told what Flink does with the state. Each method gets the window that the state is kept
   * under, which for a session is its first.
   */
  interface Listener {
    void adding(Object namespace, Object tuple);

    /** The window is about to fire: Flink reads the state just before it calls the function. */
    void firing(Object namespace, @Nullable Object contents);

    void cleared(Object namespace);
  }

  FiringState(InternalAppendingState<K, W, I, A, A> state, Listener listener) {
    this.state = state;
    this.listener = listener;
  }

  @Override
  public A get() throws Exception {
    A contents = state.get();
    listener.firing(requireNonNull(namespace), contents);
    return contents;
  }

  @Override
  public void add(I tuple) throws Exception {
    listener.adding(requireNonNull(namespace), tuple);
    state.add(tuple);
  }

  @Override
  public void clear() {
    state.clear();
    listener.cleared(requireNonNull(namespace));
  }

  @Override
  public void setCurrentNamespace(W window) {
    namespace = window;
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
