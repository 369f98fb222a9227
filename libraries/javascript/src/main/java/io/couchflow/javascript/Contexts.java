// SPDX-License-Identifier: Apache-2.0
package io.couchflow.javascript;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.HostAccess;
import org.graalvm.polyglot.Source;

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

    /** A script of Couchflow's own, from beside a class. */
    public static Source resource(Class<?> owner, String name) {
        try {
            return Source.newBuilder("js", owner.getResource(name)).build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
