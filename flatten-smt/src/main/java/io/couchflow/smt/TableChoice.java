// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static java.util.Objects.requireNonNullElse;

import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.routing.Split;
import org.apache.kafka.connect.connector.ConnectRecord;

/**
 * Picks a record's table, and claims it if it is new.
 *
 * @param shared whether the catalog is the one in which a source names its tables
 */
record TableChoice(Split split, boolean appendOnly, Catalog catalog, boolean shared) {
    Table of(ConnectRecord<?> record, DocumentRecord change, boolean delete) {
        if (split instanceof Split.None) {
            return catalog.tableOfTopic(record.topic());
        }
        String chosen = DocumentRecord.header(record, RecordHeaders.TABLE);
        if (chosen != null) {
            return shared ? catalog.tableNamed(chosen) : catalog.tableOfTopic(record.topic());
        }
        String source = DocumentRecord.header(record, RecordHeaders.SOURCE);
        if (split instanceof Split.ByField && source == null && (delete || !appendOnly)) {
            throw new InputException(TableSettings.SPLIT_FIELD + " cannot be exact here, for "
                    + Json.quote(change.key().full())
                    + ": a transform cannot place a delete, or see that a document changed its type. Either set "
                    + TableSettings.SPLIT_FIELD + " on the Couchflow source (or on a transform in its own chain),"
                    + " or split by " + TableSettings.SPLIT_ID_PATTERN
                    + ". For a stream with neither deletes nor changes"
                    + " of type, set " + FlattenSettings.APPEND_ONLY + "=true.");
        }
        return catalog.table(new Route(
                requireNonNullElse(source, record.topic()),
                record.topic(),
                split.valueOf(change.key().documentId(), change.json())));
    }
}
