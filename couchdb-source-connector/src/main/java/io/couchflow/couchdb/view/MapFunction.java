// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.view;

import static java.util.Objects.requireNonNull;

import io.couchflow.javascript.Contexts;
import io.couchflow.javascript.IndexedJson;
import io.couchflow.javascript.LazyDocument;
import io.couchflow.javascript.Watchdog;
import io.couchflow.json.Json;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.function.Supplier;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.SourceSection;
import org.graalvm.polyglot.Value;
import org.jspecify.annotations.Nullable;

/** Runs a view's map function as CouchDB's query server would. Any thread may call it, one at a time. */
public final class MapFunction implements AutoCloseable {
    /** CouchDB's own {@code os_process_timeout} is 5 s, on a faster engine. */
    private static final Duration TIME_LIMIT = Duration.ofMinutes(1);

    /** The function cannot be run. The message says why, and holds nothing from a document. */
    public static final class Failure extends RuntimeException {
        private Failure(String cause) {
            super(cause, null, false, false);
        }
    }

    private record Engine(Context context, Value map) {}

    private final MapCode code;
    private final Watchdog watchdog;
    private @Nullable Engine engine;

    /** The one that the function is running on. */
    private @Nullable IndexedJson document;

    MapFunction(MapCode code) {
        this(code, TIME_LIMIT);
    }

    MapFunction(MapCode code, Duration timeLimit) {
        this.code = code;
        this.watchdog = new Watchdog(timeLimit);
    }

    /** Throws unless the code gives a function. */
    public synchronized void load() {
        Engine unused = engine();
    }

    /** What a document emits. A function that throws emits nothing. */
    public synchronized ViewRows rowsOf(byte[] json) {
        Engine running = engine();
        Value result;
        try {
            document = requireNonNull(IndexedJson.of(json), "The feed gives only objects.");
            result = watched(running.context(), () -> running.map().execute());
        } catch (IOException e) {
            throw new Failure("the document " + Json.fault(e));
        } finally {
            document = null;
        }
        if (!result.isString()) {
            throw new Failure(result.getMember("fault").asString());
        }
        ViewRows rows = ViewRows.parse(result.asString());
        // Variables outside the function can pile up data. CouchDB, too, starts afresh now and then.
        if (watchdog.callsHaveFilledHeap()) {
            close();
        }
        return rows;
    }

    private Engine engine() {
        if (engine != null) {
            return engine;
        }
        Context context = Contexts.isolated()
                .timeZone(ZoneOffset.UTC)
                .option("js.locale", "en-US")
                .build();
        LazyDocument.Factory documents = new LazyDocument.Factory(context, true);
        Value openDocument = Contexts.function(
                context,
                none -> documents.of(requireNonNull(document), Map.of()).open());
        Value map = watched(
                context,
                () -> context.eval(Contexts.resource(MapFunction.class, "query-server.js"))
                        .execute(code.parse(context), code.library(), openDocument));
        if (map.isNull()) {
            context.close();
            throw new Failure("it does not end in a function without a name");
        }
        engine = new Engine(context, map);
        return engine;
    }

    private Value watched(Context context, Supplier<Value> call) {
        Value result = null;
        String fault = null;
        watchdog.begin(() -> context.close(true));
        try {
            result = call.get();
        } catch (PolyglotException e) {
            fault = describe(e);
        } finally {
            String stopped = watchdog.end();
            fault = stopped == null ? fault : stopped;
        }
        if (result != null && fault == null) {
            return result;
        }
        context.close(true);
        engine = null;
        throw new Failure(String.valueOf(fault));
    }

    /** The engine's own message may quote the document. */
    private static String describe(PolyglotException e) {
        SourceSection place = e.getSourceLocation();
        if (e.isSyntaxError()) {
            return "it is not standard JavaScript" + (place == null ? "" : " at line " + place.getStartLine());
        }
        return e.isGuestException() && !e.isResourceExhausted()
                ? "it throws as it is loaded"
                : "it ran out of stack or memory";
    }

    /** Frees the engine. A later call starts another. */
    @Override
    public synchronized void close() {
        if (engine != null) {
            engine.context().close();
            engine = null;
        }
    }
}
