// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import static java.util.stream.Collectors.joining;

import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.Destination;
import io.couchflow.copy.TableEditor;
import io.couchflow.copy.Target;
import io.couchflow.copy.TargetReader;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.views.Metaschema;
import io.couchflow.tables.catalog.Catalog;
import java.sql.SQLException;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A SQL database as the place where a copy goes. */
public record SqlDestination(SqlDatabase database) implements Destination {
    @Override
    public Target open(CopyPlan plan, Consumer<String> warnings) {
        return open(SqlSession.toCopy(database), plan, warnings, true);
    }

    @Override
    public Target openToRepair(CopyPlan plan, Consumer<String> warnings) {
        return open(new SqlSession(database), plan, warnings, false);
    }

    private static Target open(SqlSession session, CopyPlan plan, Consumer<String> warnings, boolean keepsViews) {
        try {
            return new SqlTarget(session, plan, warnings, keepsViews);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    @Override
    public TargetReader inspect(boolean stockSink) {
        return new SqlReader(database);
    }

    @Override
    public TableEditor editSinkTables(Catalog catalog, Metaschema views) {
        return new SqlTableEditor(new SqlSession(database), catalog, views, table -> {});
    }

    @Override
    public <T> T query(SqlSession.Work<T> work) throws SQLException {
        return database.query(work);
    }

    @Override
    public String commandToTry(String table) {
        String query = "SELECT * FROM " + database.quote(table) + " LIMIT 10";
        return Stream.concat(database.clientCommand().stream(), Stream.of(query))
                .map(word -> word.matches("--?[a-z]+") ? word : Destination.forShell(word))
                .collect(joining(" "));
    }

    @Override
    public String toString() {
        return database.toString();
    }
}
