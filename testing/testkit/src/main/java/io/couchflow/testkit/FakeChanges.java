// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One answer from a {@link FakeGateway}'s {@code _changes}. */
final class FakeChanges {
    /** A row's place in the feed. What a grant or a revocation triggers comes just before the user's own row. */
    private record Place(long trigger, long seq) {
        static final Comparator<Place> ORDER = Comparator.comparingLong((Place p) -> p.trigger == 0 ? p.seq : p.trigger)
                .thenComparing(p -> p.trigger == 0)
                .thenComparingLong(Place::seq);
    }

    private final FakeBucket bucket;
    private final boolean admin;
    private final Map<String, String> query;
    private final long low;
    private final Place start;
    private final TreeMap<Place, ObjectNode> rows = new TreeMap<>(Place.ORDER);

    FakeChanges(
            FakeBucket bucket, Map<String, FakeBucket.Document> collection, boolean admin, Map<String, String> query) {
        this.bucket = bucket;
        this.admin = admin;
        this.query = query;
        this.low = bucket.skipped.isEmpty() ? 0 : bucket.skipped.first() - 1;
        this.start = start(query.getOrDefault("since", "0"), low);
        collection.values().forEach(this::addRows);
        if (!admin) {
            ObjectNode user = JsonNodeFactory.instance.objectNode().put("id", "_user/" + GatewayDatabase.USER);
            user.putArray("changes");
            rows.put(new Place(0, bucket.userSeq), user);
        }
    }

    ObjectNode answer() {
        String last = query.getOrDefault("since", "0");
        ObjectNode answer = JsonNodeFactory.instance.objectNode();
        ArrayNode results = answer.putArray("results");
        int limit = Integer.parseInt(query.getOrDefault("limit", "0"));
        for (Map.Entry<Place, ObjectNode> row : rows.tailMap(start, false).entrySet()) {
            if (limit > 0 && results.size() == limit) {
                break;
            }
            Place place = row.getKey();
            String trigger = place.trigger() == 0 ? "" : Long.toString(place.trigger());
            boolean plain = low == 0 || low >= place.seq();
            last = (plain ? "" : low + ":") + trigger + (plain && trigger.isEmpty() ? "" : ":") + place.seq();
            results.add(
                    last.contains(":")
                            ? row.getValue().put("seq", last)
                            : row.getValue().put("seq", place.seq()));
        }
        return answer.put("last_seq", last);
    }

    /** A token whose late sequence has come since then goes back to its low part. */
    private static Place start(String token, long low) {
        long[] parts = Stream.of(token.split(":", -1))
                .mapToLong(part -> Long.parseLong("0" + part))
                .toArray();
        if (parts.length == 3 && parts[0] != low) {
            return new Place(0, parts[0]);
        }
        return new Place(parts.length == 1 ? 0 : parts[parts.length - 2], parts[parts.length - 1]);
    }

    private void addRows(FakeBucket.Document document) {
        List<String> filter = query.containsKey("filter")
                ? List.of(query.getOrDefault("channels", "").split(","))
                : null;
        if (admin && filter == null) {
            row(0, document.current);
            return;
        }
        Stream.concat(document.current.channels().stream(), document.left.keySet().stream())
                .forEach(channel -> {
                    FakeBucket.Revision revision = document.left.getOrDefault(channel, document.current);
                    boolean removal = document.left.containsKey(channel);
                    Long granted = admin ? Long.valueOf(0) : bucket.granted.get(channel);
                    FakeBucket.Period access =
                            admin || !query.containsKey("revocations") ? null : bucket.revoked.get(channel);
                    ObjectNode row = null;
                    if (granted != null && (filter == null || filter.contains(channel))) {
                        boolean backfill = revision.seq() < granted;
                        // As the gateway does, for a channel that was granted at the token's trigger.
                        boolean skipped =
                                start.trigger() > 0 && granted == start.trigger() && revision.seq() <= start.seq();
                        row = skipped || (backfill && removal) ? null : row(backfill ? granted : 0, revision);
                    } else if (access != null
                            && !bucket.userMayRead(document.current)
                            && (revision.seq() <= start.seq() || document.wasIn(channel, access))) {
                        row = row(access.end(), revision).put("revoked", true);
                    }
                    if (row != null && removal) {
                        row.withArrayProperty("removed").add(channel);
                    }
                });
    }

    private ObjectNode row(long trigger, FakeBucket.Revision revision) {
        return rows.computeIfAbsent(new Place(trigger, revision.seq()), place -> {
            String id = revision.body().path("_id").asText();
            ObjectNode row = JsonNodeFactory.instance.objectNode().put("id", id);
            row.putArray("changes").addObject().put("rev", revision.rev());
            if (revision.deleted()) {
                row.put("deleted", true);
            }
            if (query.containsKey("include_docs") && (admin || revision.deleted() || bucket.userMayRead(revision))) {
                row.set("doc", revision.body());
            } else if (query.containsKey("include_docs")) {
                row.putObject("doc").put("_removed", true).put("_id", id).put("_rev", revision.rev());
            }
            return row;
        });
    }
}
