// SPDX-License-Identifier: Apache-2.0
package io.couchflow.plugin;

import static java.util.Objects.requireNonNullElse;

/** Which release of Couchflow this is. */
public final class Release {
    /** From the jar's manifest. Connect wants a Maven version even from classes that are in no jar. */
    public static final String VERSION =
            requireNonNullElse(Release.class.getPackage().getImplementationVersion(), "0-SNAPSHOT");

    private Release() {}
}
