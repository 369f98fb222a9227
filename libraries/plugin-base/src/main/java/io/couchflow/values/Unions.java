// SPDX-License-Identifier: Apache-2.0
package io.couchflow.values;

import java.util.Set;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Connect has no union type, so a schema registry's converter makes a Struct with one field for each branch. */
public final class Unions {
    /** Apicurio's Avro converter uses Confluent's name too. */
    private static final Set<String> NAMES =
            Set.of("io.confluent.connect.avro.Union", "io.confluent.connect.json.OneOf");

    private Unions() {}

    /** The branch that a union has taken, and any other value as it is. */
    public static SchemaAndValue open(@Nullable Schema schema, @Nullable Object value) {
        if (!(value instanceof Struct union && isUnion(union))) {
            return new SchemaAndValue(schema, value);
        }
        for (Field branch : union.schema().fields()) {
            Object taken = union.getWithoutDefault(branch.name());
            if (taken != null) {
                return open(branch.schema(), taken);
            }
        }
        return SchemaAndValue.NULL;
    }

    static boolean isUnion(Struct struct) {
        String name = struct.schema().name();
        return name != null && NAMES.contains(name);
    }
}
