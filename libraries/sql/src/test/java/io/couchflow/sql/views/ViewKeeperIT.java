// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.sql.ViewStamp;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.TableNames;
import io.couchflow.tables.flatten.Row;
import io.couchflow.testkit.Dialect;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class ViewKeeperIT {
    private static final String MINE = "CREATE VIEW mine AS SELECT id, tags FROM shop_x_tags";

    @InEveryDialect
    void addsColumnsUnderAUsersView(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect)) {
            shop.put("{'_id':'a','tags':['p']}");
            shop.execute(MINE);
            shop.put("{'_id':'b','name':'x','tags':[1]}");
            assertThat(shop.columns("shop_x_tags"))
                    .containsExactly("id", "rev", "tags_index", "tags", "name", "tags__number");
            assertThat(shop.rows("SELECT * FROM mine ORDER BY id")).containsExactly("id=a tags=p", "id=b");
            assertThat(shop.refresh()).isEmpty();
            assertThat(shop.restart("")).isEmpty();
        }
    }

    @InEveryDialect
    void followsTheMetaschemaAndAReset(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect)) {
            shop.put("{'_id':'a','n':1,'m':2}");
            shop.write(shop.claim("other", null, "{\"_id\":\"a\",\"tags\":[]}"));
            shop.restart("'one': {'member':'n'}, 'two': {'member':'n'}");
            shop.session.alter(
                    transaction -> shop.restart("'one': {'member':'n', 'exclude': 'm', 'types': {'n': 'text'}}"));
            assertThat(shop.views()).containsOnly("shop_one", "other_x_tags");
            assertThat(shop.rows("SELECT * FROM shop_one WHERE n = '1'")).containsExactly("id=a n=1");
            shop.keeper.drop("shop");
            assertThat(shop.views()).containsOnly("other_x_tags");
            assertThat(shop.refresh()).containsExactly("shop_one");
        }
    }

    @InEveryDialect
    void leavesWhatItDidNotMake(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect)) {
            shop.execute("CREATE TABLE shop_x_a (n INTEGER)");
            shop.put("{'_id':'a','a':[1],'b':[1]}");
            shop.execute("DROP VIEW shop_x_b");
            shop.execute("CREATE VIEW shop_x_b AS SELECT 1 AS n WHERE "
                    + ViewStamp.of("copied", "shop", "").condition());
            shop.put("{'_id':'b','c':1}");
            assertThat(shop.mistakes()).hasSize(2).allMatch(mistake -> mistake.contains("not Couchflow's"));
            shop.keeper.drop("shop");
            assertThat(shop.columns("shop_x_a")).containsExactly("n");
            assertThat(shop.columns("shop_x_b")).containsExactly("n");
        }
    }

    @InEveryDialect
    void waitsForTheTablesAndColumnsOfASink(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect)) {
            Row first = shop.claim("shop", null, "{\"_id\":\"a\",\"tags\":[\"p\"]}");
            Row second = shop.claim("shop", null, "{\"_id\":\"b\",\"n\":1,\"tags\":[\"q\"],\"more\":[1]}");
            assertThat(shop.restart("'big': {'member': 'n', 'include': 'n'}")).isEmpty();
            shop.write(first);
            assertThat(shop.refresh()).containsExactly("shop_x_tags");
            assertThat(shop.rows("SELECT * FROM shop_x_tags")).containsExactly("id=a tags_index=0 tags=p");
            shop.write(second);
            assertThat(shop.refresh()).containsOnly("shop_x_tags", "shop_x_more", "shop_big");
        }
    }

    @InEveryDialect
    void aNewRunMendsWhatAKillLeft(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect)) {
            shop.put("{'_id':'a','a':[1],'b':[1]}");
            shop.execute("DROP VIEW shop_x_a");
            assertThat(shop.restart("")).containsExactly("shop_x_a");
            shop.execute("DROP TABLE shop" + (dialect == Dialect.POSTGRESQL ? " CASCADE" : ""));
            shop.restart("");
            assertThat(shop.views()).isEmpty();
        }
    }

    @InEveryDialect
    void recognisesTheViewsThatItPrinted(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect)) {
            shop.write(shop.claim("shop", null, "{\"_id\":\"a\",\"tags\":[1]}"));
            shop.keyAsASink("shop");
            shop.applyPrinted("'v': {}");
            assertThat(shop.views()).containsOnly("shop_x_tags", "shop_v", "shop_v_x_tags");
            assertThat(shop.restart("'v': {}")).isEmpty();
        }
    }

    @InEveryDialect
    void printedViewsCanBeAppliedAgain(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect)) {
            shop.write(shop.claim("shop", null, "{\"_id\":\"a\",\"n\":1,\"tags\":[\"p\"]}"));
            shop.applyPrinted("'v': {}");
            shop.execute(MINE);
            shop.write(shop.claim("shop", null, "{\"_id\":\"b\",\"n\":\"x\",\"m\":2,\"tags\":[{\"$$'\":3}]}"));
            shop.applyPrinted("'v': {'exclude': 'n'}");
            assertThat(shop.rows("SELECT * FROM shop_x_tags ORDER BY id"))
                    .containsExactly("id=a n=1 tags_index=0 tags=p", "id=b tags_index=0 n__text=x m=2 tags____=3");
            assertThat(shop.rows("SELECT * FROM mine ORDER BY id")).containsExactly("id=a tags=p", "id=b");
            assertThat(shop.columns("shop_v")).containsExactly("id", "rev", "tags", "m");
        }
    }

    @Test
    void anotherProcessKeepsItsTablesOffAViewsName() throws SQLException {
        try (ViewFixture shop = new ViewFixture(Dialect.SQLITE);
                Catalog other = new Catalog(new MemoryCatalogLog(shop.log), TableNames.LOCAL)) {
            shop.put("{'_id':'a'}");
            assertThat(other.table(Route.of("shop", "early")).name()).isEqualTo("shop_early");
            assertThat(shop.restart("'sales': {}, 'early': {}"))
                    .map(name -> name.replaceFirst("_\\p{XDigit}{6}$", "_HASH"))
                    .containsExactly("shop_sales", "shop_early_HASH");
            assertThat(shop.log).containsOnlyOnce("{\"version\":1,\"table\":\"shop\",\"view\":\"shop_sales\"}");
            // The claim of a task that had not yet read the view's.
            shop.log.add(shop.log.get(1).replace("early", "sales"));
            assertThat(other.table(Route.of("shop", "sales")).name()).matches("shop_sales_\\p{XDigit}{6}");
            assertThat(shop.restart("'sales': {}, 'early': {}")).isEmpty();
        }
    }

    @Test
    void aColumnKeepsItsNameWhenALaterOneWantsIt() throws SQLException {
        try (ViewFixture shop = new ViewFixture(Dialect.SQLITE)) {
            shop.restart("'v': {'member': 'by', 'joins': {'by': 'user'}}");
            shop.put(
                    "{'_id':'a','items_total':1,'items':[{'n':2}]}",
                    "{'_id':'7','type':'user','text':'far'}",
                    "{'_id':'b','by':7}");
            shop.put("{'_id':'c','items_total':3,'items_n':4,'items':[{'total':5,'n':6}]}", "{'_id':'d','by':'7'}");
            assertThat(shop.rows("SELECT items_total, items_n FROM shop_x_items ORDER BY id"))
                    .containsExactly("items_total=1 items_n=2", "items_total=3 items_n=6");
            assertThat(shop.rows("SELECT by__text FROM shop_v")).containsExactly("by__text=far", "by__text=far");
        }
    }

    @Test
    void namesTheUsersViewThatPostgresqlWillNotLetGo() throws SQLException {
        try (ViewFixture shop = new ViewFixture(Dialect.POSTGRESQL)) {
            shop.put("{'_id':'a','n':1}");
            shop.restart("'v': {}");
            shop.execute("CREATE VIEW mine AS SELECT n FROM shop_v");
            shop.session.alter(transaction -> shop.restart("'v': {'exclude': 'n'}"));
            assertThat(shop.mistakes()).singleElement().asString().contains("\"shop_v\"", "\"mine\"");
            assertThatThrownBy(() -> shop.keeper.drop("shop")).hasMessageContaining("\"mine\"");
            assertThat(shop.rows("SELECT * FROM mine")).containsExactly("n=1");
        }
    }

    @Test
    void viewsAndTablesShareTheirNames() throws SQLException {
        try (ViewFixture shop = new ViewFixture(Dialect.SQLITE)) {
            shop.restart("'sales': {'include':'_id'}, 'user': {'from': 'user'}");
            shop.put("{'_id':'a','type':'x_a'}", "{'_id':'b','a':[],'b':[]}", "{'_id':'c','type':'user'}");
            shop.put("{'_id':'d','type':'x_b'}", "{'_id':'e','type':'sales'}");
            assertThat(shop.views())
                    .map(name -> name.replaceFirst("_\\p{XDigit}{6}$", "_HASH"))
                    .containsOnly("shop_x_a_HASH", "shop_x_b", "shop_sales", "shop_user_HASH");
        }
    }

    @Test
    void asksTheDatabaseNothingWhileNothingChanges() throws SQLException {
        try (ViewFixture shop = new ViewFixture(Dialect.SQLITE)) {
            shop.restart("'v': {}");
            shop.put("{'_id':'a','tags':[1]}");
            shop.session.close();
            shop.claim("shop", null, "{\"_id\":\"b\",\"tags\":[2]}");
            assertThat(shop.refresh()).isEmpty();
        }
    }
}
