// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script.graal;

import static java.util.Objects.requireNonNull;

import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.js.lang.JavaScriptLanguage;
import com.oracle.truffle.js.runtime.JSArguments;
import com.oracle.truffle.js.runtime.JSRealm;
import com.oracle.truffle.js.runtime.JSRuntime;
import com.oracle.truffle.js.runtime.JavaScriptRootNode;
import com.oracle.truffle.js.runtime.Strings;
import com.oracle.truffle.js.runtime.builtins.JSFunction;
import com.oracle.truffle.js.runtime.builtins.JSFunctionData;
import com.oracle.truffle.js.runtime.objects.Undefined;
import io.couchflow.javascript.Contexts;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Value;
import org.jspecify.annotations.Nullable;

/**
 * One GraalJS engine with one script. Only this package uses GraalJS's internal classes, which may change in any release of it.
 */
public final class Sandbox implements AutoCloseable {
    /** How deep the fields that a script reads or writes may nest. Reading and writing recurse. */
    public static final int MAX_DEPTH = 1_000;

    private final Context context =
            Contexts.isolated().option("js.text-encoding", "true").build();
    private final Value loader;
    private final Value entry;
    private final ScriptInput inputs;

    private @Nullable Value function;
    private @Nullable OriginalDocument document;
    private byte @Nullable [] result;
    private @Nullable InvalidResultException refusal;

    public Sandbox() {
        loader = context.eval(Contexts.resource(Sandbox.class, "prelude.js"));
        context.enter();
        try {
            JSRealm realm = JavaScriptLanguage.getCurrentJSRealm();
            inputs = new ScriptInput(realm);
            entry = context.asValue(JSFunction.create(
                    realm,
                    JSFunctionData.createCallOnly(
                            realm.getContext(), new Entry(realm).getCallTarget(), 1, Strings.EMPTY_STRING)));
        } finally {
            context.leave();
        }
    }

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
    private final class Entry extends JavaScriptRootNode {
        Entry(JSRealm realm) {
            super(realm.getContext().getLanguage(), null, null);
        }

        @Override
        public Object execute(VirtualFrame frame) {
            OriginalDocument original = requireNonNull(document);
            Object returned = JSRuntime.call(
                    JSArguments.getUserArgument(frame.getArguments(), 0),
                    Undefined.instance,
                    new Object[] {inputs.of(original)});
            try {
                result = ScriptOutput.of(original, returned);
            } catch (InvalidResultException e) {
                refusal = e;
            }
            return Undefined.instance;
        }
    }
}
