// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script;

import io.couchflow.errors.InputException;
import io.couchflow.javascript.Watchdog;
import io.couchflow.script.graal.InvalidResultException;
import io.couchflow.script.graal.OriginalDocument;
import io.couchflow.script.graal.Sandbox;
import io.couchflow.script.graal.ScriptSource;
import java.time.Duration;
import java.util.function.Function;
import org.graalvm.polyglot.PolyglotException;
import org.jspecify.annotations.Nullable;

/** A JavaScript function from document to document. Any thread may call it, one at a time. */
public final class Script implements AutoCloseable {
    public static final Duration DEFAULT_TIME_LIMIT = Duration.ofSeconds(10);

    private final ScriptSource code;
    private final Watchdog watchdog;

    /** Null after a call was stopped, which leaves the engine unusable. The next call starts another. */
    private @Nullable Sandbox sandbox;

    /**
     * Loads a CommonJS module that exports a function, or a function alone.
     *
     * @param name what errors call the script, such as its file's name
     * @param timeLimit for loading, and then for each document
     */
    public Script(String source, String name, Duration timeLimit) {
        if (timeLimit.isZero() || timeLimit.isNegative()) {
            throw new InputException("A script's time limit must be more than 0.");
        }
        code = new ScriptSource(source, name);
        watchdog = new Watchdog(timeLimit);
        loaded();
    }

    /**
     * Runs the function. The result has the document's own {@code _id} and {@code _rev}.
     *
     * @param id names the document in errors; if null, its {@code _id} does
     * @return null if the function removes the document; the body of a delete is returned as it is
     */
    public synchronized byte @Nullable [] apply(@Nullable String id, byte[] json) {
        OriginalDocument document = new OriginalDocument(id, json);
        if (document.isDeleted()) {
            return json;
        }
        byte[] result = watched(loaded(), document, running -> running.apply(document));
        // Small calls can pile up data too. Whether this script did cannot be known here, so no document fails.
        if (watchdog.callsHaveFilledHeap()) {
            close();
        }
        return result;
    }

    private synchronized Sandbox loaded() {
        if (sandbox != null) {
            return sandbox;
        }
        Sandbox fresh = new Sandbox();
        try {
            watched(fresh, null, loading -> {
                loading.load(code);
                return null;
            });
        } catch (RuntimeException e) {
            fresh.close();
            throw e;
        }
        sandbox = fresh;
        return fresh;
    }

    private byte @Nullable [] watched(
            Sandbox running, @Nullable OriginalDocument document, Function<Sandbox, byte @Nullable []> work) {
        byte[] result = null;
        RuntimeException failure = null;
        String stopped;
        watchdog.begin(running::close);
        try {
            result = work.apply(running);
        } catch (PolyglotException | InvalidResultException | IllegalStateException e) {
            failure = e;
        } finally {
            stopped = watchdog.end();
        }
        if (stopped == null && failure == null) {
            return result;
        }
        // After any other failure the engine may be in an unknown state, or hold much memory.
        boolean isSound = failure instanceof InvalidResultException
                || (failure instanceof PolyglotException thrown
                        && !thrown.isResourceExhausted()
                        && !thrown.isInternalError());
        if (stopped != null || !isSound) {
            close();
        }
        throw ScriptErrors.explain(code, document, failure, stopped);
    }

    @Override
    public synchronized void close() {
        if (sandbox != null) {
            sandbox.close();
            sandbox = null;
        }
    }
}
