// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.connection;

import io.couchflow.json.Json;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A collection's full name. */
public record Keyspace(String bucket, String scope, String collection) {
    private static final String DEFAULT = "_default";

    private static final Pattern BUCKET = Pattern.compile("[\\w.%-]{1,100}");
    private static final Pattern COLLECTION = Pattern.compile("(?:([\\w%-]{1,251})\\.)?([\\w%-]{1,251})");

    /** Takes {@code scope.collection}, a collection of the default scope, or nothing for the default collection. */
    public static Keyspace of(String bucket, String collection) {
        checkBucket(bucket);
        Matcher names = COLLECTION.matcher(collection.isEmpty() ? DEFAULT : collection);
        if (!names.matches()) {
            throw new IllegalArgumentException(Json.quote(collection)
                    + " is not a collection. Give scope.collection, in letters, digits, _, - and %.");
        }
        return new Keyspace(bucket, names.group(1) == null ? DEFAULT : names.group(1), names.group(2));
    }

    static void checkBucket(String name) {
        if (!BUCKET.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    Json.quote(name) + " is not a bucket's name, which has up to 100 letters, digits, _, ., - and %.");
        }
    }

    public boolean isDefault() {
        return scope.equals(DEFAULT) && collection.equals(DEFAULT);
    }

    @Override
    public String toString() {
        return bucket + "." + scope + "." + collection;
    }
}
