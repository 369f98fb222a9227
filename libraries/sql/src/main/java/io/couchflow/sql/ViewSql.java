// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.Kind;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The pieces of a view that each database spells its own way. Arguments and results are SQL expressions. */
public interface ViewSql {

    /** For the databases that have regular expressions. Their {@code $} differ, so a look-ahead stands for it. */
    String PLAIN_NUMBER = "^-?(0|[1-9][0-9]*)([.][0-9]+)?(?!.)";

    String DATE_TIME = "^([0-9]{4}-((0[13578]|1[02])-(0[1-9]|[12][0-9]|3[01])|(0[469]|11)-(0[1-9]|[12][0-9]|30)"
            + "|02-(0[1-9]|1[0-9]|2[0-8]))"
            + "|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)"
            + "(T([01][0-9]|2[0-3])(:[0-5][0-9]){2}([.][0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9]))?(?!.)";

    /** The statements that make the view, whatever earlier form of it the database has. */
    List<String> script(SqlView view);

    /** One value in an element, read as each JSON type. Each is NULL if the value has another type. */
    record ByJsonType(String text, String bool, String integer, String fraction, String array, String object) {}

    /** A path in an element, and the expression of the column that shows it. */
    record Shown(FieldPath path, String value) {}

    String literal(String text);

    /** What follows FROM to give each element of the array a row, called {@code e}. NULL has no elements. */
    String joinElements(String array);

    String elementIndex();

    /** The same for the members of an object. */
    String joinMembers(String object);

    String memberKey();

    String elementValue(FieldPath path, Function<ByJsonType, String> choice);

    /** An element that is an object, as JSON text, without those of the values that are not NULL. */
    String elementWithout(List<Shown> values);

    /** The same, for the elements of a column that a user has changed to the database's JSON type. */
    default ViewSql overNativeJson() {
        return this;
    }

    /** A JSON column as text. */
    default String jsonText(String column) {
        return column;
    }

    /** A table's column, in the one form that views show of its kind. */
    default String stored(String column, Kind kind) {
        return column;
    }

    /** The code of a text's last character. */
    String lastCode(String text);

    default String concat(String... texts) {
        return "(" + String.join(" || ", texts) + ")";
    }

    /** From 1, in a text that has it. */
    String positionOf(String part, String text);

    /** The text in a collation in which it equals only itself. */
    String exact(String text);

    /** Lets the body use a value many times. */
    default String let(String value, UnaryOperator<String> body) {
        return body.apply(value);
    }

    /** The database's own cast, for a value that is known to fit. */
    String cast(String value, Kind kind);

    /** The fewest digits that give a fraction back, without an exponent. */
    String fractionText(String number);

    /** In ISO 8601. */
    String timeText(String value, Kind kind);

    /** Whether a text is a JSON number without an exponent. */
    String isPlainNumber(String text);

    /** Whether a text is a day of the calendar, alone or with a time and its offset. */
    String isDateTime(String text);

    String timestamp(String localText, String offsetMinutes);

    String timestampOfEpoch(String milliseconds);

    static String when(String condition, String value) {
        return "CASE WHEN " + condition + " THEN " + value + " END";
    }

    static String firstOf(List<String> values) {
        return values.size() == 1 ? values.get(0) : "coalesce(" + String.join(", ", values) + ")";
    }

    /** In SQL/JSON's path language. */
    static String jsonPath(FieldPath path) {
        return path.keys().stream()
                .map(key -> ".\"" + new String(JsonStringEncoder.getInstance().quoteAsString(key)) + '"')
                .collect(joining("", "$", ""));
    }
}
