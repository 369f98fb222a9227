// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.health;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A connector's lag and rate over the last looks. */
public final class Trend {
    static final int MAX_POINTS = 360;
    /** By default a worker commits once a minute, so a shorter mean would swing between nothing and too much. */
    private static final long WINDOW_MS = 60_000;

    /** One look. {@code moved} is how far the offsets have advanced since the first. */
    public record Point(
            long time,
            @Nullable Long behind,
            @Nullable Double perSecond,
            long moved,
            @Nullable Long currentAsOf) {}

    private final Deque<Point> points = new ArrayDeque<>();
    private Map<String, Long> positions = Map.of();
    private long moved;

    Trend() {}

    /** Returns the rate. An offset that was set back adds nothing to it. */
    @Nullable
    Double add(long time, @Nullable Long behind, @Nullable Long currentAsOf, List<ConnectorSample.Part> parts) {
        Map<String, Long> now = new HashMap<>();
        for (ConnectorSample.Part part : parts) {
            Long position = part.position();
            if (position != null) {
                now.put(part.name(), position);
                moved += Math.max(0, position - positions.getOrDefault(part.name(), position));
            }
        }
        Double rate = null;
        if (!now.isEmpty()) {
            positions = now;
            Point base = at(time - WINDOW_MS);
            rate = base == null || base.time() >= time ? null : (moved - base.moved()) * 1000.0 / (time - base.time());
        }
        points.add(new Point(time, behind, rate, moved, currentAsOf));
        if (points.size() > MAX_POINTS) {
            points.remove();
        }
        return rate;
    }

    List<Point> points() {
        return List.copyOf(points);
    }

    /** The last point that is no later than the time, or else the first. */
    @Nullable
    Point at(long time) {
        Point found = points.peek();
        for (Point point : points) {
            found = point.time() <= time ? point : found;
        }
        return found;
    }
}
