// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.lag;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Position;
import io.couchflow.feed.Source;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Measures a source's databases against their committed seqs. */
public final class SourceLags {
    /** The answer must be back before the worker or its client gives up. */
    private static final Duration BUDGET = Duration.ofSeconds(15);

    private SourceLags() {}

    public static LagResponse measure(Supplier<Source> opener, Map<String, String> seqs) {
        long start = System.nanoTime();
        Map<String, Lag> lags = new TreeMap<>();
        String problem = "";
        try (Source source = opener.get()) {
            for (String database : new TreeSet<>(source.awaitChanged())) {
                if (System.nanoTime() - start > BUDGET.toNanos()) {
                    return new LagResponse(lags, "Only " + lags.size() + " databases were measured in time.", false);
                }
                String seq = seqs.get(database);
                try {
                    lags.put(database, source.lag(database, seq == null ? null : Position.of(seq)));
                } catch (ServerException e) {
                    if (e.remedy() != ServerException.Remedy.SET_ASIDE) {
                        throw e;
                    }
                    problem = String.valueOf(e.getMessage());
                }
            }
            return new LagResponse(lags, problem, false);
        } catch (ServerException e) {
            return new LagResponse(lags, String.valueOf(e.getMessage()), e.remedy() == ServerException.Remedy.STOP);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return LagResponse.unknown("The worker was interrupted.");
        }
    }
}
