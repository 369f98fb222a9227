// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import io.couchflow.errors.TargetException;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.views.Metaschema;
import io.couchflow.tables.catalog.Catalog;
import java.sql.SQLException;
import java.util.function.Consumer;

/** Where a copy goes. Its {@code toString} names it for a message, without a secret. */
public interface Destination {
    /** Throws if the plan has a setting that this kind of target would ignore. */
    default void refuseUnusedSettings(CopyPlan plan) {}

    /** Connects, and makes Couchflow's own tables if they are missing. */
    Target open(CopyPlan plan, Consumer<String> warnings);

    /** The same, but it leaves the views alone: its caller need not know the metaschema that defined them. */
    default Target openToRepair(CopyPlan plan, Consumer<String> warnings) {
        return open(plan, warnings);
    }

    /** Connects in order to read the tables that a stock sink wrote, or else the command's own. */
    TargetReader inspect(boolean stockSink);

    /** Connects in order to change the tables that a stock sink wrote. */
    default TableEditor editSinkTables(Catalog catalog, Metaschema views) {
        throw new UnsupportedOperationException(this + " has no sink.");
    }

    /** The refusal of a reload that finds no checkpoint here. */
    default TargetException nothingToReload() {
        return TargetException.refused("Couchflow has made no copy of these databases in " + this + ".");
    }

    /** Whether there is anything to {@link #inspect}. */
    default boolean keepsRows() {
        return true;
    }

    /** Runs a user's own statements, on a connection of their own. */
    default <T> T query(SqlSession.Work<T> work) throws SQLException {
        throw new IllegalStateException(this + " takes no SQL. Use its own client.");
    }

    /** A shell command that shows some rows of a table. */
    String commandToTry(String table);

    /** One argument of such a command. */
    static String forShell(String text) {
        return text.matches("[\\w./][\\w./:-]*")
                ? text
                : "'" + text.replace("'", "'\\''").replaceAll("\\p{Cc}", "?") + "'";
    }
}
