// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import io.couchflow.errors.InputException;
import io.couchflow.errors.MissingDependencyException;
import io.couchflow.errors.SettingsException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.script.Script;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A plan's script, loaded. Without one, changes pass as they are. */
public final class ScriptTransform implements AutoCloseable {
    private final @Nullable Script script;

    public ScriptTransform(CopyPlan plan) {
        UserFile file = plan.transform();
        if (file != null) {
            MissingDependencyException.requireJavaScript("The " + OptionNames.TRANSFORM);
        }
        try {
            script = file == null ? null : new Script(file.text(), file.name(), Script.DEFAULT_TIME_LIMIT);
        } catch (InputException e) {
            throw new SettingsException(String.valueOf(e.getMessage()));
        }
    }

    /** A document that the script removes becomes a delete. */
    public ChangePage apply(ChangePage page) {
        List<Change> changes = page.changes().stream()
                .map(change -> script == null || change.json() == null
                        ? change
                        : change.withJson(script.apply(change.id(), change.json())))
                .toList();
        return page.with(changes);
    }

    @Override
    public void close() {
        if (script != null) {
            script.close();
        }
    }
}
