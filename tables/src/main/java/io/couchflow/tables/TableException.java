// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables;

/** A document, a setting or the catalog stands in the way of a row. The message is fit to show to users. */
public sealed class TableException extends RuntimeException permits CatalogException {
    public TableException(String message) {
        super(message);
    }

    public TableException(String message, Throwable cause) {
        super(message, cause);
    }
}
