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

/** What the catalog knows of the arrays in one column: their view's name, and its columns, which only grow. */
public final class ArrayView {
    /** Whatever a table may have: the view has the table's columns too, and PostgreSQL ends at 1600. */
    public static final int MAX_ELEMENTS = 180;

    private static final int MAX_PATH_CHARS = 1000;

    /** A place in the elements that has columns, at it or below it. */
    public static final class Node {
        public final Map<String, Node> children = new HashMap<>();
        public int sorts;
    }

    private final CatalogEntry.NewArray entry;
    private final List<Element> elements = new ArrayList<>();
    private final Node root = new Node();
    /** By element, and under null for the values that have no column. */
    private final Map<@Nullable Element, Long> places = new HashMap<>();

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
        return places.containsKey(null);
    }

    /** The place in the catalog's log of an element's claim, or with null, of the claim for the extra values. */
    public long since(@Nullable Element element) {
        return requireNonNull(places.get(element));
    }

    public Node root() {
        return root;
    }

    /** Grants a claim, unless another came first, and says whether it did. */
    boolean grant(@Nullable Element element, long place) {
        boolean granted = places.putIfAbsent(element, place) == null;
        if (!granted || element == null) {
            return granted;
        }
        Node node = root;
        for (String key : element.path().keys()) {
            node = node.children.computeIfAbsent(key, unused -> new Node());
        }
        node.sorts |= ArrayShape.Sort.takenBy(element.kind());
        return elements.add(element);
    }

    /** The claims that an array of this shape needs before each of its values shows in the view. */
    public List<CatalogEntry> lacking(ArrayShape shape, int limit) {
        if (covers(shape, root)) {
            return List.of();
        }
        List<CatalogEntry> claims = new ArrayList<>();
        int room = Math.min(limit, MAX_ELEMENTS) - elements.size();
        if (draft(shape, root, FieldPath.NONE, room, claims) && !hasExtra()) {
            claims.add(new CatalogEntry.NewElement(entry.table(), entry.column(), null));
        }
        return claims;
    }

    private static boolean covers(ArrayShape shape, @Nullable Node node) {
        if ((shape.bits() & ~(node == null ? 0 : node.sorts)) != 0) {
            return false;
        }
        for (Map.Entry<String, ArrayShape> field : shape.fields().entrySet()) {
            if (!covers(field.getValue(), child(node, field.getKey()))) {
                return false;
            }
        }
        return true;
    }

    /** Says whether a value is left without a column. An element that is no object always gets one. */
    private boolean draft(ArrayShape shape, @Nullable Node node, FieldPath path, int room, List<CatalogEntry> claims) {
        boolean left = false;
        int taken = node == null ? 0 : node.sorts;
        for (ArrayShape.Sort sort : shape.sorts()) {
            if ((taken & sort.bit()) != 0) {
                continue;
            }
            if (path.keys().isEmpty() || (claims.size() < room && fitsInSql(path))) {
                claims.add(new CatalogEntry.NewElement(entry.table(), entry.column(), new Element(path, sort.kind())));
                taken |= ArrayShape.Sort.takenBy(sort.kind());
            } else {
                left = true;
            }
        }
        for (Map.Entry<String, ArrayShape> field : shape.fields().entrySet()) {
            FieldPath below = path.then(List.of(NulCharacters.inText(field.getKey())));
            left |= draft(field.getValue(), child(node, field.getKey()), below, room, claims);
        }
        return left;
    }

    private static @Nullable Node child(@Nullable Node node, String key) {
        return node == null ? null : node.children.get(NulCharacters.inText(key));
    }

    private static boolean fitsInSql(FieldPath path) {
        String text = String.join(".", path.keys());
        return text.length() <= MAX_PATH_CHARS && UTF_8.newEncoder().canEncode(text);
    }
}
