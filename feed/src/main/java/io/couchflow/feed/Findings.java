// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import io.couchflow.feed.http.Allowance;
import java.util.function.BiConsumer;

/** Passes on the problems that a check of settings finds, each with the name of the setting at fault. */
public final class Findings implements BiConsumer<String, String> {
    /** Something that is tried against the server. */
    public interface Attempt {
        void run() throws InterruptedException;
    }

    private final BiConsumer<String, String> problems;
    private boolean any;

    public Findings(BiConsumer<String, String> problems) {
        this.problems = problems;
    }

    @Override
    public void accept(String setting, String message) {
        any = true;
        problems.accept(setting, message);
    }

    public boolean any() {
        return any;
    }

    /** Blames the setting if the attempt fails. */
    public void attempt(String setting, Attempt attempt) {
        try {
            attempt.run();
        } catch (SourceException | Allowance.Exceeded e) {
            accept(setting, String.valueOf(e.getMessage()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            accept(setting, "The check was interrupted.");
        }
    }
}
