// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.console;

import io.couchflow.errors.CouchflowException;
import io.couchflow.errors.InputException;
import io.couchflow.errors.ServerException;
import io.couchflow.errors.SettingsException;
import io.couchflow.errors.TargetException;
import io.couchflow.feed.health.Health;
import java.util.OptionalInt;
import org.apache.kafka.common.config.ConfigException;

/** How a command ends. */
public final class ExitCode {
    public static final int OK = 0;
    public static final int FAILED = 1;
    public static final int USAGE = 2;
    public static final int SOURCE = 3;
    public static final int TARGET = 4;
    public static final int REFUSED = 5;
    public static final int DOCUMENT = 6;
    public static final int DIFFERENT = 7;
    public static final int NOT_FLOWING = 8;

    private ExitCode() {}

    public static int of(Health health) {
        return health.isFine() ? OK : health == Health.FAILED ? FAILED : NOT_FLOWING;
    }

    /** The code of a failure whose message is fit to show to users. Any other is a bug. */
    public static OptionalInt of(RuntimeException failure) {
        if (failure instanceof TargetException target) {
            return OptionalInt.of(
                    switch (target.reason()) {
                        case OUTAGE, TARGET -> TARGET;
                        case SECOND_RUN, REFUSED -> REFUSED;
                    });
        }
        if (failure instanceof SettingsException || failure instanceof ConfigException) {
            return OptionalInt.of(USAGE);
        }
        if (failure instanceof ServerException) {
            return OptionalInt.of(SOURCE);
        }
        if (failure instanceof InputException) {
            return OptionalInt.of(DOCUMENT);
        }
        return failure instanceof CouchflowException ? OptionalInt.of(FAILED) : OptionalInt.empty();
    }
}
