// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UnmatchedPathsIT {
    private final Database database = CouchDb.shared().createDatabase();

    @TempDir
    private Path folder;

    @ParameterizedTest
    @EnumSource(Dialect.class)
    void aSqlCopyReportsThemUntilADocumentHasThem(Dialect dialect) {
        assertReports(Warehouse.of(dialect, folder).output(), "columns=total:number,adress.zip:text");
    }

    @Test
    void anIndexReportsThemUntilADocumentHasThem() {
        assertReports(SearchCopy.SERVER.url(), "exclude=adress.zip");
    }

    private void assertReports(String output, String mistaken) {
        String[] options = {"--no-verbose", "--set", "exclude=phone", "--set", mistaken};
        String report = " names \"adress.zip\", which no document has had so far. The nearest is \"address.zip\".";

        database.put("{\"_id\":\"a\",\"phone\":1,\"total\":2,\"address\":{\"zip\":3}}");
        assertThat(Run.once(database, output, options).err()).hasLineCount(1).contains(report);

        database.put("{\"_id\":\"b\"}");
        assertThat(Run.once(database, output, options).err()).hasLineCount(1).contains(report);

        database.put("{\"_id\":\"c\",\"adress\":{\"zip\":\"4\"}}");
        assertThat(Run.once(database, output, options).err()).isEmpty();

        database.put("{\"_id\":\"d\"}");
        assertThat(Run.once(database, output, options).err()).isEmpty();
    }
}
