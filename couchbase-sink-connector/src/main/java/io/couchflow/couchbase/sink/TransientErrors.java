// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import com.couchbase.client.core.error.CouchbaseException;
import com.couchbase.client.core.error.DocumentLockedException;
import com.couchbase.client.core.error.DocumentNotFoundException;
import com.couchbase.client.core.error.DurabilityAmbiguousException;
import com.couchbase.client.core.error.DurabilityImpossibleException;
import com.couchbase.client.core.error.DurableWriteInProgressException;
import com.couchbase.client.core.error.DurableWriteReCommitInProgressException;
import com.couchbase.client.core.error.InternalServerFailureException;
import com.couchbase.client.core.error.QuotaLimitedException;
import com.couchbase.client.core.error.RateLimitedException;
import com.couchbase.client.core.error.RequestCanceledException;
import com.couchbase.client.core.error.ServerOutOfMemoryException;
import com.couchbase.client.core.error.TemporaryFailureException;
import com.couchbase.client.core.error.TimeoutException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The failures of a write that may pass. */
final class TransientErrors {
    private static final List<Class<? extends CouchbaseException>> TYPES = List.of(
            TimeoutException.class,
            RequestCanceledException.class,
            TemporaryFailureException.class,
            ServerOutOfMemoryException.class,
            InternalServerFailureException.class,
            RateLimitedException.class,
            QuotaLimitedException.class,
            DocumentLockedException.class,
            // The document in an insert's way has gone since.
            DocumentNotFoundException.class,
            DurabilityAmbiguousException.class,
            DurabilityImpossibleException.class,
            DurableWriteInProgressException.class,
            DurableWriteReCommitInProgressException.class);

    /** A guardrail holds until the cluster has more room. The SDK knows these only by the server's error map. */
    private static final Set<String> STATUSES = Set.of(
            "BUCKET_SIZE_LIMIT_EXCEEDED",
            "BUCKET_RESIDENT_RATIO_TOO_LOW",
            "BUCKET_DATA_SIZE_TOO_BIG",
            "BUCKET_DISK_SPACE_TOO_LOW",
            "BUCKET_PAUSED");

    private TransientErrors() {}

    static boolean include(Throwable error) {
        return TYPES.stream().anyMatch(type -> type.isInstance(error))
                || (error instanceof CouchbaseException failure && STATUSES.contains(statusOf(failure)));
    }

    private static String statusOf(CouchbaseException failure) {
        Map<String, Object> context = new HashMap<>();
        if (failure.context() != null) {
            failure.context().injectExportableParams(context);
        }
        return context.get("service") instanceof Map<?, ?> service && service.get("errorCode") instanceof Map<?, ?> code
                ? String.valueOf(code.get("name"))
                : "";
    }
}
