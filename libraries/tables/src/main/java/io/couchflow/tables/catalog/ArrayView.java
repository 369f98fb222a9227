// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.couchflow.json.FieldPath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the catalog knows of the arrays or maps in one column: their view's name, and its columns, which only grow. */
public final class ArrayView {
    /** Holds whatever max.columns is: the view has the table's columns too, and PostgreSQL allows 1600. */
    public static final int MAX_ELEMENTS = 180;

    private static final int MAX_PATH_CHARS = 1000;

    private final CatalogEntry.NewArray entry;
    private final List<Element> elements = new ArrayList<>();
    private final ArrayShape shape = new ArrayShape();
    /** Each claim's place in the catalog's log. The key null is the claim for the values that have no column. */
    private final Map<@Nullable Element, Long> logOffsets = new HashMap<>();

    ArrayView(CatalogEntry.NewArray entry) {
        this.entry = entry;
    }

    public String name() {
        return entry.view();
    }

    /** In the order of their claims. */
    public List<Element> elements() {
        return Collections.unmodifiableList(elements);
    }

    /** Whether an element has had a value that got no column. */
    public boolean hasExtra() {
        return logOffsets.containsKey(null);
    }

    /** The place in the catalog's log of an element's claim, or with null, of the claim for the extra values. */
    public long logOffset(@Nullable Element element) {
        return requireNonNull(logOffsets.get(element));
    }

    /** The values that the view has columns for. */
    public ArrayShape shape() {
        return shape;
    }

    /** Grants a claim, unless another came first, and says whether it did. */
    boolean grant(@Nullable Element element, long place) {
        boolean granted = logOffsets.putIfAbsent(element, place) == null;
        if (!granted || element == null) {
            return granted;
        }
        ArrayShape node = shape;
        for (String key : element.path().keys()) {
            node = node.addField(key);
        }
        node.bits |= ArrayShape.Sort.takenBy(element.kind());
        return elements.add(element);
    }

    /** The claims that an array of this shape needs before each of its values shows in the view. */
    public List<CatalogEntry> missingClaims(ArrayShape array, int limit) {
        List<CatalogEntry> claims = new ArrayList<>();
        ColumnBudget room = new ColumnBudget(
                Math.min(limit, MAX_ELEMENTS), elements.stream().map(Element::path));
        if (draft(array, shape, FieldPath.NONE, room, claims) && !hasExtra()) {
            claims.add(new CatalogEntry.NewElement(entry.table(), entry.column(), null));
        }
        return claims;
    }

    /** Says whether a value is left without a column. An element that is no object always gets one. */
    private boolean draft(
            ArrayShape array, ArrayShape known, FieldPath path, ColumnBudget room, List<CatalogEntry> claims) {
        boolean overflows = false;
        int taken = known.bits;
        for (ArrayShape.Sort sort : array.sorts) {
            if ((taken & sort.bit()) != 0) {
                continue;
            }
            List<String> keys = path.keys();
            if ((fitsInSql(path) && room.take(keys.isEmpty() ? "" : keys.get(0), keys.size(), taken != 0))
                    || keys.isEmpty()) {
                claims.add(new CatalogEntry.NewElement(entry.table(), entry.column(), new Element(path, sort.kind())));
                taken |= ArrayShape.Sort.takenBy(sort.kind());
            } else {
                overflows = true;
            }
        }
        for (Map.Entry<String, ArrayShape> field : array.fields.entrySet()) {
            String key = NulCharacters.inText(field.getKey());
            overflows |= draft(field.getValue(), known.field(key), path.then(List.of(key)), room, claims);
        }
        return overflows;
    }

    private static boolean fitsInSql(FieldPath path) {
        String text = String.join(".", path.keys());
        return text.length() <= MAX_PATH_CHARS && UTF_8.newEncoder().canEncode(text);
    }
}
