// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import io.couchflow.json.Json;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Something in the database that is tied to a table or view.
 *
 * @param type such as {@code index} or {@code trigger}
 * @param text its definition, or a list of the columns that it uses
 */
public record Dependent(String type, String name, String text) {
    public static final String VIEW = "view";
    public static final String INDEX = "index";
    public static final String TRIGGER = "trigger";
    public static final String NOT_NULL = "NOT NULL on";
    public static final String FOREIGN_KEY = "foreign key";

    /** Where there is only a definition, any word of it counts. */
    public boolean uses(String identifier) {
        String word = "[\\p{L}\\p{M}\\p{N}_]";
        return Pattern.compile("(?iu)(?<!" + word + ")" + Pattern.quote(identifier) + "(?!" + word + ")")
                .matcher(text)
                .find();
    }

    public boolean is(String... types) {
        return List.of(types).contains(type);
    }

    @Override
    public String toString() {
        return "the " + type + " " + Json.quote(name);
    }
}
