// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import io.couchflow.sql.ViewSql;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.NulCharacters;
import io.couchflow.tables.flatten.DeclaredType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** One path of a metaschema's {@code where}. A value equals only those of its own JSON type, so 5 is not "5". */
record WhereClause(ViewSql sql, List<ViewColumn> siblings) {
    /** Stands for JSON's null, which a missing field equals too. */
    static final Object NULL = Optional.empty();

    private static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

    /** @param values each a String, Boolean, BigDecimal or {@link #NULL} */
    String isOneOf(List<Object> values) {
        List<String> tests = new ArrayList<>();
        if (values.contains(NULL)) {
            List<String> empty = new ArrayList<>(List.of("1 = 1"));
            siblings.forEach(column -> empty.add(column.sql() + " IS NULL"));
            tests.add(String.join(" AND ", empty));
        }
        for (ViewColumn column : siblings) {
            List<String> literals = values.stream()
                    .flatMap(value -> literal(value, column.kind()).stream())
                    .toList();
            if (!literals.isEmpty()) {
                tests.add(compared(column) + " IN (" + String.join(", ", literals) + ")");
            }
        }
        return tests.isEmpty() ? "1 = 0" : "(" + String.join(" OR ", tests) + ")";
    }

    private String compared(ViewColumn column) {
        return switch (column.kind().type()) {
            case BOOLEAN, NUMBER, BIGINT -> column.sql();
            default -> new Casts(sql).text(column);
        };
    }

    private Optional<String> literal(Object value, Kind kind) {
        Kind.Type type = kind.type();
        if (value instanceof Boolean flag) {
            return Optional.of(flag ? "TRUE" : "FALSE").filter(unused -> type == Kind.Type.BOOLEAN);
        }
        if (value instanceof BigDecimal number) {
            int decimals = number.stripTrailingZeros().scale();
            return switch (type) {
                case NUMBER -> Optional.of(sql.cast(String.valueOf(number.doubleValue()), kind));
                case BIGINT ->
                    Optional.of(number.stripTrailingZeros().toPlainString()).filter(unused -> decimals <= 0);
                case DECIMAL ->
                    decimals > kind.scale()
                            ? Optional.empty()
                            : text(number.setScale(kind.scale(), RoundingMode.UNNECESSARY)
                                    .toPlainString());
                default -> Optional.empty();
            };
        }
        if (!(value instanceof String text)) {
            return Optional.empty();
        }
        return switch (type) {
            case TEXT -> text(text);
            case DECIMAL, DATE, TIMESTAMP ->
                Optional.ofNullable(new DeclaredType(kind, null, null).convert(text))
                        .map(WhereClause::spelt)
                        .flatMap(this::text);
            default -> Optional.empty();
        };
    }

    /** As {@link Casts#text} spells a column's value. */
    private static String spelt(Object value) {
        if (value instanceof Instant time) {
            return TIME.format(time);
        }
        return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    }

    private Optional<String> text(String text) {
        return Optional.of(sql.exact(sql.literal(NulCharacters.inText(text))));
    }
}
