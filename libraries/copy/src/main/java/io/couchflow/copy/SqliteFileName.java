// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import io.couchflow.errors.SettingsException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses to make a SQLite file under a name that asks for something else. */
public final class SqliteFileName {
    private static final Pattern OTHER_FORMAT = Pattern.compile("(?i)\\.(parquet|parq|pq|duckdb|duck|ddb|arrows?|ipc"
            + "|feather|avro|orc|delta|iceberg|lance|[ctp]sv|tab|txt|(nd|geo)?json|jsonl|bson|msgpack|cbor|xml|ya?ml"
            + "|toml|html?|md|pdf|xls[xmb]?|ods|numbers|sql|dump|mdb|accdb|mdf|fdb|dbf|mv\\.db|h2|h5|hdf5?|hyper|pbix"
            + "|pkl|pickle|npz|rds|rdata|sav|dta|sas7bdat|shp|couch|gz|tgz|bz2|xz|zst|lz4|snappy|zip|7z|tar)$");

    /** Standard output, a type of target, a server without its scheme, or what only a SQLite library understands. */
    private static final Pattern NOT_A_FILE = Pattern.compile("(?i)-|/dev/std(out|err)|sqlite3?|postgres(ql)?|mysql"
            + "|elasticsearch|opensearch|bigquery|duckdb|parquet|csv|json|[\\w.-]{2,}:\\d{2,5}(/.*)?|:memory:"
            + "|(jdbc|file|sqlite3?|duckdb|md|postgres(ql)?|mysql|https?):.*");

    private SqliteFileName() {}

    /** A file that has content keeps its name: opening it shows whether it is SQLite's. */
    public static Path parse(String name) {
        Path path = Path.of(name);
        if (path.toFile().isFile() && path.toFile().length() > 0) {
            return path;
        }
        UserText.refuseCredentials("The " + OptionNames.OUTPUT, name);
        Matcher format = OTHER_FORMAT.matcher(path.toString());
        if (format.find()) {
            throw new SettingsException("Couchflow writes no " + format.group() + " files. The only file that the "
                    + OptionNames.OUTPUT + " takes is a SQLite database, such as shop.sqlite.");
        }
        if (NOT_A_FILE.matcher(name).matches()) {
            throw new SettingsException(
                    "The " + OptionNames.OUTPUT + " takes a SQLite file's path, such as shop.sqlite, or an address that"
                            + " begins with postgresql://, mysql://, http:// or https://.");
        }
        return path;
    }
}
