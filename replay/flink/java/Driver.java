import java.io.File;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.util.FileUtils;

/**
 * Plays a script in lock step. After each event it waits for a checkpoint: the barrier follows the event through
 * every operator, so all that the event caused has reached the sinks before the next one is released.
 */
final class Driver {
    private static final long PATIENCE_SECONDS = 60;

    private final Cluster cluster;
    private final Script script;
    private final File savepoints;
    private final Map<Counter, Long> reportedLate = new HashMap<>();
    private JobID job;
    private CompletableFuture<JobResult> result;
    private Map<String, String> recovery = Map.of();
    private int eventsInSavepoint;

    Driver(Cluster cluster, Script script) {
        this.cluster = cluster;
        this.script = script;
        savepoints = new File(cluster.scratch, "savepoints");
    }

    void drive(JobPlan plan) throws Exception {
        int end = script.events.size() + 1;
        boolean ends = script.request.path("end").asBoolean(true);
        // A batch job takes no checkpoints, and has nothing to show before the end.
        boolean hasSteps = end > 1 && !script.isBatch;
        if (!hasSteps && !ends) return;
        script.step = hasSteps ? 0 : end;
        try {
            start(plan);
            if (hasSteps) awaitStart();
            while (script.step < end - 1 && !result.isDone()) play(script.events.get(script.step++));
            if (result.isDone()) awaitSuccess();
            if (!ends) return;
            script.step = end;
            if (hasSteps && script.sources.size() > 1) exhaustInTurn();
            script.release(end);
            awaitSuccess();
        } finally {
            reportLate();
            cancel();
            FileUtils.deleteDirectory(savepoints);
        }
    }

    /** A checkpoint step takes a savepoint; a crash cancels the job and starts it again from the last one. */
    private void play(Event event) throws Exception {
        if (event.has("checkpoint")) {
            var savepoint = cluster.mini.triggerSavepoint(
                    job, savepoints.toURI().toString(), false, SavepointFormatType.CANONICAL);
            recovery = Map.of("execution.state-recovery.path", savepoint.get(PATIENCE_SECONDS, TimeUnit.SECONDS));
            eventsInSavepoint = script.step - 1;
        } else if (event.has("crash")) {
            cancel();
            script.readers.clear();
            script.release(eventsInSavepoint);
            start(new JobPlan(cluster, script, recovery));
            awaitStart();
        }
        while (script.released < script.step && !result.isDone()) {
            script.release(script.released + 1);
            await(() -> script.readers.stream().allMatch(reader -> reader.consumed >= script.released) && checkpoint());
            reportLate();
        }
    }

    /** Sources that end together race, so each sends its final watermark in turn, as they do in weir. */
    private void exhaustInTurn() throws Exception {
        for (String table : List.copyOf(script.sources.keySet())) {
            script.exhausted.add(table);
            script.release(script.released);
            await(() -> script.readers.stream().noneMatch(ScriptedSource.Reader::owesFinalWatermark) && checkpoint());
        }
    }

    private void start(JobPlan plan) {
        job = plan.job.execute().getJobClient().orElseThrow().getJobID();
        result = cluster.mini.requestJobResult(job);
        script.isRunning = true;
    }

    private void awaitStart() throws Exception {
        await(() -> checkpoint() && script.readers.stream().allMatch(reader -> reader.assigned));
        await(this::checkpoint);
    }

    private void awaitSuccess() throws Exception {
        result.get(PATIENCE_SECONDS, TimeUnit.SECONDS).toJobExecutionResult(Driver.class.getClassLoader());
    }

    private void cancel() throws Exception {
        if (result == null || result.isDone()) return;
        // The request fails if the job has just ended by itself.
        cluster.mini.cancelJob(job).handle((ack, error) -> ack).thenCompose(ack -> result)
                .get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    }

    private void reportLate() {
        if (!script.typed) return;
        script.lateCounters.forEach((counter, operator) -> {
            long count = counter.getCount();
            long fresh = count - Objects.requireNonNullElse(reportedLate.put(counter, count), 0L);
            if (fresh == 0) return;
            script.output.add(Bridge.JSON.createObjectNode().put("step", script.step).put("event", script.released)
                    .put("operator", operator).put("late", fresh));
        });
    }

    private boolean checkpoint() {
        try {
            // A checkpoint that is triggered while the job fails may never answer.
            CompletableFuture.anyOf(cluster.mini.triggerCheckpoint(job), result)
                    .get(PATIENCE_SECONDS, TimeUnit.SECONDS);
            return true;
        } catch (Exception notRunning) {
            return false;
        }
    }

    private void await(BooleanSupplier condition) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        // Each try at a checkpoint takes time from the job that is starting, so the pauses grow.
        for (long pauseMs = 1; !result.isDone() && !condition.getAsBoolean(); pauseMs = Math.min(pauseMs * 2, 32)) {
            if (System.nanoTime() > deadline) throw new TimeoutException();
            Thread.sleep(pauseMs);
        }
    }
}
