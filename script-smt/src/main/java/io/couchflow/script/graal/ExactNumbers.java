// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script.graal;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberInput;
import io.couchflow.json.Json;
import java.io.IOException;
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

    private record Place(long path, double value) {}

    private final List<Large> large = new ArrayList<>();
    private final Map<String, Double> assigned = new HashMap<>();
    private final Map<Double, String> byValue = new HashMap<>();
    private final Map<Place, String> byPlace = new HashMap<>();

    /** Hashes a path step by step. Paths that collide can only swap two spellings of one double. */
    static long path(long parent, int step) {
        return (parent + step + 1) * 0x9E3779B97F4A7C15L;
    }

    /** Sees every token of the document before {@link #assignDoubles}. */
    void notice(JsonToken token, JsonParser parser) throws IOException {
        if (!token.isNumeric() || (parser.getTextLength() <= SAFE_DIGITS && !Json.hasExponent(parser))) {
            return;
        }
        String text = parser.getText();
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

    void assignDoubles() {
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
            assigned.put(number.text(), signed);
            byValue.putIfAbsent(signed, number.text());
        }
    }

    /** The number as the script sees it. */
    Object read(JsonToken token, String text, long path) {
        if (token == JsonToken.VALUE_NUMBER_INT && text.length() <= 9 && !text.equals("-0")) {
            return NumberInput.parseInt(text);
        }
        Double substitute = assigned.get(text);
        double value = substitute == null ? NumberInput.parseDouble(text, true) : substitute;
        byPlace.put(new Place(path, value), text);
        return value;
    }

    /** How the document wrote this number, or null if the script made it. */
    @Nullable
    String spelling(double value, long path) {
        String inPlace = byPlace.get(new Place(path, value));
        return inPlace != null || byValue.isEmpty() ? inPlace : byValue.get(value);
    }
}
