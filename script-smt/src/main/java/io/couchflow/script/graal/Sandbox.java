// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script.graal;

import static java.util.Objects.requireNonNull;

import com.oracle.truffle.js.runtime.JSRuntime;
import com.oracle.truffle.js.runtime.objects.Undefined;
import io.couchflow.javascript.Contexts;
import io.couchflow.javascript.LazyDocument;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Value;
import org.jspecify.annotations.Nullable;

/** One GraalJS engine with one script. */
public final class Sandbox implements AutoCloseable {
    private final Context context =
            Contexts.isolated().option("js.text-encoding", "true").build();
    private final Value loader = context.eval(Contexts.resource(Sandbox.class, "prelude.js"));
    private final Value entry = Contexts.function(context, arguments -> call(arguments[0]));
    private final LazyDocument.Factory documents = new LazyDocument.Factory(context, false);

    private @Nullable Value function;
    private @Nullable OriginalDocument document;
    private byte @Nullable [] result;
    private @Nullable InvalidResultException refusal;

    public void load(ScriptSource code) {
        function = loader.execute(code.parse(context).execute());
        if (function.isNull()) {
            throw new InvalidResultException(
                    "it exports no function. End it with module.exports = f, where f takes a document");
        }
    }

    public byte @Nullable [] apply(OriginalDocument original) {
        document = original;
        try {
            entry.executeVoid(function);
            if (refusal != null) {
                throw refusal;
            }
            return result;
        } finally {
            document = null;
            result = null;
            refusal = null;
        }
    }

    /** Any thread may call it. It stops a running script, and waits for that. */
    @Override
    public void close() {
        context.close(true);
    }

    /** Writing a result runs its getters and {@code toJSON}, so all of the work is done where it can be stopped. */
    private Object call(Object script) {
        OriginalDocument original = requireNonNull(document);
        ExactNumbers numbers = new ExactNumbers(original.json);
        LazyDocument given = documents.of(original.json, numbers.substitutes());
        Object returned = JSRuntime.call(script, Undefined.instance, new Object[] {given.open()});
        try {
            result = ScriptOutput.of(original.json, given, numbers, returned);
        } catch (InvalidResultException e) {
            refusal = e;
        }
        return Undefined.instance;
    }
}
