// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script.graal;

import com.fasterxml.jackson.core.io.NumberInput;
import io.couchflow.javascript.IndexedJson;
import io.couchflow.javascript.LazyDocument;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Brings one document's numbers through JavaScript's doubles with all their digits.
 *
 * <p>A script sees ordinary numbers, since arithmetic on a BigInt would throw. Past 2^53, where neighbours round to
 * the same double, each gets a double of its own that keeps their order. So the double says which number it was,
 * wherever the script puts it.
 */
final class ExactNumbers {
    private static final double MAX_EXACT = 0x1p53;

    /** A double holds any number of this many digits. */
    private static final int SAFE_DIGITS = 15;

    /** The substitute for a number too large for a double. It leaves room above for more of them. */
    private static final double HUGE = 1.79e308;

    private record Large(String text, BigDecimal magnitude) {}

    private final IndexedJson json;
    private final List<Large> large = new ArrayList<>();
    private final Map<String, Double> substitutes = new HashMap<>();
    private final Map<Double, String> byValue = new HashMap<>();

    /** The document's numbers by their paths. It is made when a result first has a number that was not copied as bytes. */
    private @Nullable Map<Long, Integer> byPath;

    ExactNumbers(IndexedJson json) {
        this.json = json;
        for (int value = IndexedJson.ROOT; value < json.after(IndexedJson.ROOT); value++) {
            if (json.type(value) == IndexedJson.Type.NUMBER) {
                notice(json.spelling(value));
            }
        }
        assignDoubles();
    }

    /** Hashes a path step by step. Paths that collide can only lose or swap the spellings of a double. */
    static long path(long parent, int step) {
        return (parent + step + 1) * 0x9E3779B97F4A7C15L;
    }

    private void notice(String text) {
        if (text.length() <= SAFE_DIGITS && text.indexOf('e') < 0 && text.indexOf('E') < 0) {
            return;
        }
        double value = NumberInput.parseDouble(text, true);
        if (Math.abs(value) >= MAX_EXACT) {
            try {
                large.add(new Large(text, new BigDecimal(text).abs()));
            } catch (NumberFormatException exponentPast32Bits) {
                byValue.putIfAbsent(value, text);
            }
        } else if (value != Math.rint(value)) {
            byValue.putIfAbsent(value, text);
        }
    }

    private void assignDoubles() {
        large.sort(Comparator.comparing(Large::magnitude));
        BigDecimal previous = BigDecimal.ZERO;
        double substitute = 0;
        for (Large number : large) {
            if (number.magnitude().compareTo(previous) != 0) {
                double nearest = Math.abs(NumberInput.parseDouble(number.text(), true));
                substitute = Math.max(Double.isInfinite(nearest) ? HUGE : nearest, Math.nextUp(substitute));
                previous = number.magnitude();
            }
            double signed = number.text().startsWith("-") ? -substitute : substitute;
            substitutes.put(number.text(), signed);
            byValue.putIfAbsent(signed, number.text());
        }
    }

    /** The doubles that stand for numbers past 2^53, by those numbers' spellings. */
    Map<String, Double> substitutes() {
        return substitutes;
    }

    /** How the document wrote this number, or null if the script made it. */
    @Nullable
    String spelling(double value, long path) {
        if (byPath == null) {
            byPath = numbersByPath();
        }
        Integer inPlace = byPath.get(path);
        if (inPlace != null) {
            String text = json.spelling(inPlace);
            if (Double.compare(value, LazyDocument.valueOf(text, substitutes)) == 0) {
                return text;
            }
        }
        return byValue.get(value);
    }

    private Map<Long, Integer> numbersByPath() {
        Map<Long, Integer> numbers = new HashMap<>();
        long[] paths = new long[json.after(IndexedJson.ROOT)];
        for (int value = IndexedJson.ROOT; value < paths.length; value++) {
            IndexedJson.Type type = json.type(value);
            if (type == IndexedJson.Type.NUMBER) {
                numbers.put(paths[value], value);
            }
            for (int i = 0, child = value + 1; child < json.after(value); i++, child = json.after(child)) {
                paths[child] = path(
                        paths[value],
                        type == IndexedJson.Type.ARRAY ? i : json.name(child).hashCode());
            }
        }
        return numbers;
    }
}
