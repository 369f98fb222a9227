// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.couchflow.json.Json;
import io.couchflow.sink.BadRecordException;
import java.io.IOException;
import java.math.BigDecimal;

/** CouchDB keeps integers exact, and every other number as a double. It rounds those without saying so. */
final class StorableNumbers {
    /** A double holds any number that is written with so few characters, unless its exponent is extreme. */
    private static final int SAFE_LENGTH = 15;

    private static final BigDecimal HALF = new BigDecimal("0.5");

    private StorableNumbers() {}

    /** @throws BadRecordException for a number that would not be read back as it was written */
    static void check(byte[] json, boolean mayRound) {
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                // CouchDB answers 500 to such an integer, which would be retried for ever.
                if (token.isNumeric() && Double.isInfinite(parser.getDoubleValue())) {
                    throw refusal(parser, "is too large for CouchDB. Send it as a string.");
                }
                if (token == JsonToken.VALUE_NUMBER_FLOAT && !mayRound && !fitsDouble(parser)) {
                    throw refusal(
                            parser,
                            "has more digits than CouchDB keeps. Send it as a string, or set "
                                    + CouchDbTopicSettings.ROUND_NUMBERS + "=true.");
                }
            }
        } catch (IOException e) {
            throw new BadRecordException("It " + Json.fault(e) + ".");
        }
    }

    /** Programs print a double as Java does, with the fewest digits that identify it, or rounded to a fixed number. */
    private static boolean fitsDouble(JsonParser parser) throws IOException {
        double stored = parser.getDoubleValue();
        if (stored == 0) {
            return parser.getText().matches("[-0.]+([eE].*)?");
        }
        if (parser.getTextLength() <= SAFE_LENGTH && Math.abs(stored) >= Double.MIN_NORMAL) {
            return true;
        }
        if (Math.abs(stored) < Double.MIN_NORMAL && !parser.getText().contains(".")) {
            // CouchDB multiplies such a number out, which makes 0 of 5e-324.
            return false;
        }
        BigDecimal given = new BigDecimal(parser.getText());
        return given.compareTo(BigDecimal.valueOf(stored)) == 0
                || given.compareTo(new BigDecimal(NumberOutput.toString(stored, true))) == 0
                || given.subtract(new BigDecimal(stored))
                                .abs()
                                .compareTo(given.ulp().multiply(HALF))
                        <= 0;
    }

    private static BadRecordException refusal(JsonParser parser, String fault) {
        return new BadRecordException("The number at "
                + Json.quote(parser.getParsingContext().pathAsPointer().toString()) + " " + fault);
    }
}
