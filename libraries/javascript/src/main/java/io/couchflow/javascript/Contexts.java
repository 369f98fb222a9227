// SPDX-License-Identifier: Apache-2.0
package io.couchflow.javascript;

import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.js.lang.JavaScriptLanguage;
import com.oracle.truffle.js.runtime.JSArguments;
import com.oracle.truffle.js.runtime.JSRealm;
import com.oracle.truffle.js.runtime.JavaScriptRootNode;
import com.oracle.truffle.js.runtime.Strings;
import com.oracle.truffle.js.runtime.builtins.JSFunction;
import com.oracle.truffle.js.runtime.builtins.JSFunctionData;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.Function;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.HostAccess;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;

/** Sets up GraalJS for code that users wrote. */
public final class Contexts {
    static {
        // Without a home folder to unpack a native library into, the engine would warn. Only its compiler needs that.
        System.getProperties().putIfAbsent("polyglotimpl.AttachLibraryFailureAction", "ignore");
    }

    private Contexts() {}

    /** A context that is granted nothing: no Java, files, network, threads or environment. */
    public static Context.Builder isolated() {
        return Context.newBuilder("js")
                .allowHostAccess(HostAccess.NONE)
                .in(InputStream.nullInputStream())
                .allowExperimentalOptions(true)
                .option("engine.WarnInterpreterOnly", "false")
                .option("js.load", "false")
                .option("js.console", "false")
                .option("js.graal-builtin", "false")
                .option("js.polyglot-builtin", "false")
                .option("js.java-package-globals", "false");
    }

    /** A JavaScript function that runs Java code inside the engine, where the watchdog can stop it. Its values are the engine's own. */
    public static Value function(Context context, Function<Object[], Object> body) {
        JSRealm realm = realm(context);
        JavaScriptRootNode root = new JavaScriptRootNode(realm.getContext().getLanguage(), null, null) {
            @Override
            public Object execute(VirtualFrame frame) {
                return body.apply(JSArguments.extractUserArguments(frame.getArguments()));
            }
        };
        context.enter();
        try {
            return context.asValue(JSFunction.create(
                    realm,
                    JSFunctionData.createCallOnly(realm.getContext(), root.getCallTarget(), 0, Strings.EMPTY_STRING)));
        } finally {
            context.leave();
        }
    }

    static JSRealm realm(Context context) {
        context.initialize("js");
        return JavaScriptLanguage.getJSRealm(context);
    }

    /** A script of Couchflow's own, from beside a class. */
    public static Source resource(Class<?> owner, String name) {
        try {
            return Source.newBuilder("js", owner.getResource(name)).build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
