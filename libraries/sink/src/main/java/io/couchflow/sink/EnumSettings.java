// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import io.couchflow.json.Json;
import io.couchflow.settings.Validators;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.config.ConfigDef;

/** Settings whose values are the constants of an enum, in any letter case and with or without their underscores. */
public final class EnumSettings {
    private EnumSettings() {}

    public static <E extends Enum<E>> E parse(Class<E> type, String text) {
        List<String> names = new ArrayList<>();
        for (E choice : type.getEnumConstants()) {
            if (choice.name().replace("_", "").equalsIgnoreCase(text.replaceAll("[_-]", ""))) {
                return choice;
            }
            names.add(choice.name().toLowerCase(Locale.ROOT));
        }
        throw new IllegalArgumentException(Json.quote(text) + " is none of " + String.join(", ", names) + ".");
    }

    public static <E extends Enum<E>> ConfigDef.Validator validator(Class<E> type) {
        return Validators.required(text -> parse(type, text));
    }
}
