// SPDX-License-Identifier: Apache-2.0
package io.couchflow.errors;

/** A feature needs an optional library that is not on the class path. */
public final class MissingDependencyException extends CouchflowException {
    private MissingDependencyException(String message) {
        super(message);
    }

    /** Throws unless the class, which stands for its artifact, can be loaded. */
    public static void require(String className, String artifact, String feature) {
        try {
            Class.forName(className, false, MissingDependencyException.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new MissingDependencyException(feature + " needs " + artifact + ". Add it to your dependencies.");
        }
    }

    public static void requireJavaScript(String feature) {
        require("io.couchflow.javascript.Contexts", "io.couchflow:couchflow-javascript", feature);
    }
}
