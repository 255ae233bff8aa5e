import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.*;
import org.apache.flink.core.io.*;
import org.apache.flink.table.data.RowData;

/** Reads one table's events from the script, with one split, and so one watermark, for each partition. */
record ScriptedSource(TableInput input) implements Source<RowData, ScriptedSource.Partition, ScriptedSource.Partition> {
    record Partition(int number) implements SourceSplit {
        @Override public String splitId() { return Integer.toString(number); }
    }

    @Override
    public Boundedness getBoundedness() {
        return Script.current.isBatch ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<RowData, Partition> createReader(SourceReaderContext context) throws Exception {
        input.open();
        Reader reader = new Reader(input);
        Script.current.readers.add(reader);
        return reader;
    }

    @Override
    public SplitEnumerator<Partition, Partition> createEnumerator(SplitEnumeratorContext<Partition> context) {
        return new SplitEnumerator<>() {
            @Override
            public void addReader(int subtask) {
                var all = IntStream.range(0, Script.current.partitions(input.table())).mapToObj(Partition::new);
                context.assignSplits(new SplitsAssignment<>(Map.of(subtask, all.toList())));
            }

            @Override public Partition snapshotState(long checkpoint) { return new Partition(0); }
            @Override public void start() {}
            @Override public void handleSplitRequest(int subtask, String host) {}
            @Override public void addSplitsBack(List<Partition> splits, int subtask) {}
            @Override public void close() {}
        };
    }

    @Override
    public SplitEnumerator<Partition, Partition> restoreEnumerator(
            SplitEnumeratorContext<Partition> context, Partition state) {
        return createEnumerator(context);
    }

    @Override
    public SimpleVersionedSerializer<Partition> getSplitSerializer() {
        return new SimpleVersionedSerializer<>() {
            @Override public int getVersion() { return 1; }
            @Override public byte[] serialize(Partition p) { return ByteBuffer.allocate(4).putInt(p.number).array(); }

            @Override
            public Partition deserialize(int version, byte[] bytes) {
                return new Partition(ByteBuffer.wrap(bytes).getInt());
            }
        };
    }

    @Override
    public SimpleVersionedSerializer<Partition> getEnumeratorCheckpointSerializer() { return getSplitSerializer(); }

    static final class Reader implements SourceReader<RowData, Partition> {
        private final Script script = Script.current;
        private final TableInput input;
        private List<Partition> partitions;
        volatile boolean assigned;
        private volatile boolean sentFinalWatermark;
        // Without events, the end is released before the reader exists.
        volatile int consumed = script.isBatch ? 0 : Math.min(script.released, script.events.size());

        Reader(TableInput input) { this.input = input; }

        @Override
        public InputStatus pollNext(ReaderOutput<RowData> output) throws Exception {
            if (!hasWork()) return InputStatus.NOTHING_AVAILABLE;
            if (owesFinalWatermark()) {
                emit(Watermark.MAX_WATERMARK, output);
                sentFinalWatermark = true;
                return InputStatus.MORE_AVAILABLE;
            }
            if (consumed == script.events.size()) return InputStatus.END_OF_INPUT;
            Event event = script.events.get(consumed);
            if (event.isFor(input.table())) emit(event, output);
            consumed++;
            return InputStatus.MORE_AVAILABLE;
        }

        private void emit(Event event, ReaderOutput<RowData> output) throws Exception {
            if (event.has("watermark")) {
                emit(new Watermark(event.json().get("watermark").asLong()), output);
                return;
            }
            SourceOutput<RowData> partition = output.createOutputForSplit(Integer.toString(event.partition()));
            for (RowData row : input.rowsOf(event)) partition.collect(row, event.timestamp());
        }

        private void emit(Watermark watermark, ReaderOutput<RowData> output) {
            // The source as a whole goes first, or it would rise step by step as its partitions do.
            output.emitWatermark(watermark);
            for (Partition each : partitions) output.createOutputForSplit(each.splitId()).emitWatermark(watermark);
        }

        boolean owesFinalWatermark() {
            return !sentFinalWatermark && script.exhausted.contains(input.table().fullName());
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            CompletableFuture<Void> next = script.nextRelease;
            // The timeout covers a release that falls between reading the future and the count.
            return hasWork() ? CompletableFuture.completedFuture(null)
                    : next.copy().completeOnTimeout(null, 20, TimeUnit.MILLISECONDS);
        }

        private boolean hasWork() { return assigned && (consumed < script.released || owesFinalWatermark()); }

        @Override
        public void addSplits(List<Partition> splits) {
            partitions = splits;
            assigned = true;
        }

        @Override public List<Partition> snapshotState(long checkpoint) { return List.of(); }
        @Override public void start() {}
        @Override public void notifyNoMoreSplits() {}
        @Override public void close() {}
    }
}
