// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import io.couchflow.errors.ServerException;
import io.couchflow.retry.RetryPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/**
 * Passes on the problems that a check of settings finds, each with the name of the setting at fault. An outage of a
 * server that is known to be there is no setting's fault: it ends the check with a retriable {@link ServerException}.
 */
public final class ConnectionValidator implements BiConsumer<String, String> {
    /** Behind a balancer, each try may reach another node. */
    private static final int RETRIES = 5;

    private static final long PAUSE_MS = 50;
    private static final Duration TIME_LIMIT = Duration.ofSeconds(25);

    /** Something that is tried against the server. */
    public interface Attempt {
        void run() throws InterruptedException;
    }

    private final BiConsumer<String, String> problems;
    private BooleanSupplier serverHasAnswered = () -> false;
    private boolean any;

    public ConnectionValidator(BiConsumer<String, String> problems) {
        this.problems = problems;
    }

    /** Until the server has answered, a failure that looks like an outage is put down to the settings. */
    public void serverIsThereIf(BooleanSupplier hasAnswered) {
        serverHasAnswered = hasAnswered;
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
        attempt(setting, attempt, true);
    }

    /** For a request that a gateway may block with an error, or by hanging up. */
    public void attemptUnlessBlocked(String setting, Attempt attempt) {
        attempt(setting, attempt, false);
    }

    private void attempt(String setting, Attempt attempt, boolean needed) {
        Instant deadline = Instant.now().plus(TIME_LIMIT);
        try {
            new RetryPolicy(TIME_LIMIT, warning -> {})
                    .withMaxRetries(RETRIES)
                    .withDelaysMs(PAUSE_MS, PAUSE_MS)
                    .call(
                            () -> {
                                attempt.run();
                                return true;
                            },
                            e -> e instanceof ServerException failure && isWorthRepeating(failure, deadline));
        } catch (ServerException e) {
            if (isWorthRepeating(e, deadline) && !needed) {
                return;
            }
            if (e.isRetriable() && serverHasAnswered.getAsBoolean()) {
                throw e;
            }
            accept(setting, String.valueOf(e.getMessage()));
        } catch (RequestLimits.Exceeded e) {
            accept(setting, String.valueOf(e.getMessage()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            accept(setting, "The check was interrupted.");
        }
    }

    private static boolean isWorthRepeating(ServerException failure, Instant deadline) {
        return failure.isRetriable()
                && !failure.isUnreachable()
                && Instant.now().isBefore(deadline);
    }
}
