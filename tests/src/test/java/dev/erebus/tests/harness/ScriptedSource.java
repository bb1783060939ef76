package dev.erebus.tests.harness;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Plays a {@link Script} from one subtask, whose position is the only state. */
final class ScriptedSource<T>
    implements Source<T, ScriptedSource.Position, ScriptedSource.Position> {
  private static final long serialVersionUID = 1L;

  private final Shared<Script<T>> script;

  ScriptedSource(Script<T> script) {
    this.script = new Shared<>(script);
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<T, Position> createReader(SourceReaderContext context) {
    return new Reader<>(script.get());
  }

  @Override
  public SplitEnumerator<Position, Position> createEnumerator(
      SplitEnumeratorContext<Position> context) {
    return new NoSplits();
  }

  @Override
  public SplitEnumerator<Position, Position> restoreEnumerator(
      SplitEnumeratorContext<Position> context, Position unused) {
    return new NoSplits();
  }

  @Override
  public SimpleVersionedSerializer<Position> getSplitSerializer() {
    return new PositionSerializer();
  }

  @Override
  public SimpleVersionedSerializer<Position> getEnumeratorCheckpointSerializer() {
    return new PositionSerializer();
  }

  record Position(int steps) implements SourceSplit {
    @Override
    public String splitId() {
      return "script";
    }
  }

  private static final class Reader<T> implements SourceReader<T, Position> {
    private final Script<T> script;
    private int position;

    Reader(Script<T> script) {
      this.script = script;
    }

    @Override
    public InputStatus pollNext(ReaderOutput<T> output) {
      Consumer<ReaderOutput<T>> step = script.step(position);
      if (step == null) {
        return script.endsAt(position) ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
      }
      step.accept(output);
      position++;
      return InputStatus.MORE_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return script.availableAt(position);
    }

    @Override
    public List<Position> snapshotState(long checkpoint) {
      return List.of(new Position(position));
    }

    /** Flink hands back a restored position before the first poll. */
    @Override
    public void addSplits(List<Position> restored) {
      position = restored.get(0).steps();
    }

    @Override
    public void start() {
      position = script.resumeAt(position);
    }

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() {}
  }

  private static final class NoSplits implements SplitEnumerator<Position, Position> {
    @Override
    public Position snapshotState(long checkpoint) {
      return new Position(0);
    }

    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int subtask, String host) {}

    @Override
    public void addSplitsBack(List<Position> splits, int subtask) {}

    @Override
    public void addReader(int subtask) {}

    @Override
    public void close() {}
  }

  private static final class PositionSerializer implements SimpleVersionedSerializer<Position> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(Position position) {
      return ByteBuffer.allocate(Integer.BYTES).putInt(position.steps()).array();
    }

    @Override
    public Position deserialize(int version, byte[] bytes) {
      return new Position(ByteBuffer.wrap(bytes).getInt());
    }
  }
}
