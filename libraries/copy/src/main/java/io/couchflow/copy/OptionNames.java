// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

/** How messages name what is given apart from the settings: by a call of the Java API, or by a flag of the command. */
public final class OptionNames {
    public static final String OUTPUT = "output option";
    public static final String TRANSFORM = "transform option";
    public static final String METASCHEMA = "metaschema option";
    public static final String RESET = "reset option";
    public static final String RELOAD = "couchflow reload (in the Java API, reload())";
    public static final String CATALOG = "catalog's brokers";

    private OptionNames() {}
}
