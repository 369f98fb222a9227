// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The views that the copy keeps in its own targets. */
class ViewsIT {
    private final Database database = CouchDb.shared().createDatabase();

    @TempDir
    private Path folder;

    @ParameterizedTest
    @EnumSource
    void anArrayThatShrinksLeavesNoRowBehind(Dialect dialect) throws SQLException {
        Warehouse warehouse = Warehouse.of(dialect, folder);
        database.put("{\"_id\":\"a\",\"tags\":[\"p\",\"q\",\"r\"]}");
        warehouse.once(database).succeeded();
        database.put("{\"_id\":\"a\",\"name\":\"x\",\"tags\":[\"r\",\"s\"]}");
        warehouse.once(database).succeeded();
        String query = "SELECT id, name, tags_index, tags FROM {t}_x_tags ORDER BY 3";
        assertThat(warehouse.rows(database, query)).containsExactly("a|x|0|r", "a|x|1|s");
        warehouse.once(database, "--reset").succeeded();
        assertThat(warehouse.rows(database, query)).containsExactly("a|x|0|r", "a|x|1|s");
    }

    @ParameterizedTest
    @EnumSource
    void unevenObjectsAreFlattenedAndAJoinShowsTheLatestRow(Dialect dialect) throws Exception {
        Warehouse warehouse = Warehouse.of(dialect, folder);
        Path metaschema = Files.writeString(folder.resolve("shop.json"), """
                {"tables": {"sales": {"from": "order", "member": "total", "rename": {"total": "amount"},
                                      "joins": {"customerId": "user"}}}}""");
        String[] options = {"--split", "type", "--metaschema", metaschema.toString()};
        database.put("""
                {"_id":"u1","type":"user","name":"Ana"}
                {"_id":"o1","type":"order","customerId":"u1","total":9.5,"basket":[{"sku":"a","qty":2},{"sku":"b","qty":1,"gift":{"to":"Bo"}}]}
                {"_id":"o2","type":"order","customerId":"nobody","total":3.5,"basket":[]}
                {"_id":"o3","type":"order","customerId":"u1"}""".lines().toList());
        warehouse.once(database, options).succeeded();
        database.put("{\"_id\":\"u1\",\"type\":\"user\",\"name\":\"Ana Paz\"}");
        warehouse.once(database, options).succeeded();
        assertThat(warehouse.rows(
                        database, "SELECT id, basket_sku, basket_gift_to FROM {t}_order_x_basket ORDER BY basket_qty"))
                .containsExactly("o1|b|Bo", "o1|a|null");
        assertThat(warehouse.rows(database, "SELECT id, amount, customerid__name FROM {t}_sales ORDER BY id"))
                .containsExactly("o1|9.5|Ana Paz", "o2|3.5|null");
    }
}
