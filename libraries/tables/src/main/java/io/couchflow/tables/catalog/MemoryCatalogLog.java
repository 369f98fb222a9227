// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import java.util.ArrayList;
import java.util.List;

/** A log that ends with its process, for catalogs whose entries follow from the settings alone. */
public final class MemoryCatalogLog implements CatalogLog {
    private final List<String> entries;
    private int read;

    public MemoryCatalogLog() {
        this(new ArrayList<>());
    }

    /** Logs that are given the same list see each other's entries. */
    public MemoryCatalogLog(List<String> entries) {
        this.entries = entries;
    }

    @Override
    public void append(List<String> added) {
        entries.addAll(added);
    }

    @Override
    public List<String> readNew() {
        List<String> unread = List.copyOf(entries.subList(read, entries.size()));
        read += unread.size();
        return unread;
    }
}
