// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.Dialect;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class MetaschemaViewsIT {
    private static final String[] DOCUMENTS = {
        "{'_id':'pt','type':'country','name':'Portugal'}",
        "{'_id':'u1','type':'user','name':'Ana','country':'pt','active':true}",
        "{'_id':'U1','type':'user','name':'Other'}",
        "{'_id':'7','type':'user','name':'Seven'}",
        "{'_id':'o1','type':'order','by':'u1','total':9.5,'delivery':{'zip':'1'},'cc':['U1','nobody',7],"
                + "'basket':[{'seller':'u1','qty':'2','note':'x'}]}",
        "{'_id':'o2','type':'order','by':'U1','total':'free'}",
        "{'_id':'o3','type':'order','by':7}"
    };

    @InEveryDialect
    void picksRenamesAndJoinsThroughSeveralHops(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect)) {
            shop.restart("""
                    'sales': {'from': 'order', 'member': 'total', 'exclude': ['delivery.*', 'type', 'cc', 'basket'],
                              'rename': {'total': 'Amount'}, 'joins': {'by': 'buyers'}},
                    'buyers': {'from': 'user', 'member': 'active', 'include': 'name', 'joins': {'country': 'country'}}""");
            shop.put(DOCUMENTS);
            assertThat(shop.rows("SELECT * FROM shop_sales ORDER BY id"))
                    .containsExactly(
                            "id=o1 by=u1 by__id=u1 by__name=Ana by__country=pt by__country__id=pt"
                                    + " by__country__type=country by__country__name=Portugal amount=9.5",
                            "id=o2 by=U1 amount__text=free");
            assertThat(shop.views())
                    .containsOnly("shop_sales", "shop_buyers", "shop_order_x_cc", "shop_order_x_basket");
            assertThat(shop.mistakes()).isEmpty();
        }
    }

    @InEveryDialect
    void filtersByValuesOfTheirOwnTypeAndJoinsOnAField(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect)) {
            shop.put(
                    "{'_id':'p1','type':'person','code':'10442','name':'Ana'}",
                    "{'_id':'p2','type':'person','code':7,'name':'Bo'}",
                    "{'_id':'p3','type':'person','code':'x','name':'Cy','muted':true}",
                    "{'_id':'r1','type':'report','form':'visit','patient':10442,'tags':['a']}",
                    "{'_id':'r2','type':'report','form':'Visit','patient':'7'}",
                    "{'_id':'r3','type':'report','form':5,'patient':'7'}",
                    "{'_id':'r4','type':'report','form':'5','patient':'7'}",
                    "{'_id':'r5','type':'report','patient':'x'}",
                    "{'_id':'r6','type':'report','form':false,'patient':'X'}");
            shop.keyAsASink("shop_person");
            shop.restart("""
                    'visits': {'from': 'report', 'where': {'form': ['visit', 5, false, null, 'it\\u0027s \\\\ ?']},
                               'joins': {'patient': {'table': 'heard', 'on': 'code'}}},
                    'heard': {'from': 'person', 'where': {'muted': null}},
                    'both': {'from': 'report', 'where': {'form': 5, 'patient': '7'}, 'types': {'form': 'int64'}},
                    'none': {'from': 'report', 'where': {'from': 'visit', 'tags': 'a'},
                             'joins': {'patient': {'table': 'person', 'on': 'cod'}}}""");

            assertThat(shop.rows("SELECT id, patient__name FROM shop_visits ORDER BY id"))
                    .containsExactly("id=r1 patient__name=Ana", "id=r3 patient__name=Bo", "id=r5", "id=r6");
            assertThat(shop.rows("SELECT id, patient__name FROM shop_visits_x_tags"))
                    .containsExactly("id=r1 patient__name=Ana");
            assertThat(shop.rows("SELECT id FROM shop_both ORDER BY id")).containsExactly("id=r3", "id=r4");
            assertThat(shop.rows("SELECT id FROM shop_none")).isEmpty();
            assertThat(shop.mistakes())
                    .satisfiesExactly(
                            mistake -> assertThat(mistake).contains("where/from", "no column with the path"),
                            mistake -> assertThat(mistake).contains("where/tags", "no single value"),
                            mistake -> assertThat(mistake).contains("patient/on", "The nearest is \"code\""));
        }
    }

    @InEveryDialect
    void aFilterFindsADecimalOrATimeHoweverItIsSpelt(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect)) {
            shop.put(
                    "{'_id':'a','type':'order','total':12.5,'at':'2024-02-29T10:00:00Z','on':'2024-02-29'}",
                    "{'_id':'b','type':'order','total':13,'at':'2024-02-29T11:00:00Z','on':'2024-03-01'}");
            shop.restart("""
                    'sum': {'from': 'order', 'types': {'total': 'decimal(2)'}, 'where': {'total': ['12.5', 'n/a']}},
                    'time': {'from': 'order', 'types': {'at': 'timestamp'}, 'where': {'at': '2024-02-29T11:00:00+01:00'}},
                    'day': {'from': 'order', 'types': {'on': 'date'}, 'where': {'on': '2024-02-29'}}""");

            for (String view : List.of("shop_sum", "shop_time", "shop_day")) {
                assertThat(shop.rows("SELECT id FROM " + view)).as(view).containsExactly("id=a");
            }
        }
    }

    @InEveryDialect
    void aViewShowsKeptRowsButAJoinFindsNone(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect, Map.of("deletes", "keep"))) {
            shop.put(
                    "{'_id':'old','type':'person','code':'c'}",
                    "{'_id':'new','type':'person','code':'c'}",
                    "{'_id':'r','type':'report','patient':'c','by':'old'}");
            shop.execute("UPDATE shop_person SET _deleted = TRUE WHERE id = 'old'");
            shop.restart("""
                    'visits': {'from': 'report', 'joins': {'patient': {'table': 'person', 'on': 'code'}, 'by': 'person'}},
                    'all': {'from': 'person', 'include': 'code'},
                    'live': {'from': 'person', 'where': {'_deleted': false}}""");

            assertThat(shop.rows("SELECT id, patient__id, by__id FROM shop_visits"))
                    .containsExactly("id=r patient__id=new");
            assertThat(shop.rows("SELECT id FROM shop_all WHERE _deleted")).containsExactly("id=old");
            assertThat(shop.rows("SELECT id FROM shop_live")).containsExactly("id=new");
        }
    }

    @InEveryDialect
    void joinsOnArraysOfIdsAndOnTheirFields(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect)) {
            shop.put(DOCUMENTS);
            shop.restart("""
                    'sales': {'from': 'order', 'include': ['basket.qty'], 'types': {'basket.qty': 'int64'},
                              'rename': {'cc': 'copy'}, 'joins': {'cc': 'names', 'basket.seller': 'names'}},
                    'names': {'from': 'user', 'include': ['name'], 'exclude': ['_id']}""");
            assertThat(shop.rows("SELECT * FROM shop_sales_x_copy ORDER BY copy_index"))
                    .containsExactly(
                            "id=o1 copy_index=0 copy=U1 copy__name=Other",
                            "id=o1 copy_index=1 copy=nobody",
                            "id=o1 copy_index=2 copy__number=7 copy__name=Seven");
            assertThat(shop.rows("SELECT basket_qty + 1 AS n, basket_seller__name FROM shop_sales_x_basket"))
                    .containsExactly("n=3 basket_seller__name=Ana");
            assertThat(shop.columns("shop_sales_x_basket")).doesNotContain("basket_note");
            assertThat(shop.mistakes()).isEmpty();
        }
    }

    @InEveryDialect
    void joinsWithinARowsDatabaseAndOnLongIds(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect)) {
            for (String database : List.of("north", "south")) {
                for (String id : List.of("u", "u".repeat(600))) {
                    String name = database + id.length();
                    shop.write(shop.claim("shop", database, "{\"_id\":\"%s\",\"name\":\"%s\"}".formatted(id, name)));
                    shop.write(shop.claim("shop", database, "{\"_id\":\"%s\",\"ref\":\"%s\"}".formatted(name, id)));
                }
            }
            shop.restart("'refs': {'member': 'ref', 'joins': {'ref': 'all'}}, 'all': {}");
            assertThat(shop.rows("SELECT id, ref__name AS n FROM shop_refs ORDER BY id"))
                    .containsExactly(
                            "id=north:north1 n=north1",
                            "id=north:north600 n=north600",
                            "id=south:south1 n=south1",
                            "id=south:south600 n=south600");
            String explain = switch (dialect) {
                case SQLITE -> "EXPLAIN QUERY PLAN";
                case POSTGRESQL -> "EXPLAIN";
                case MYSQL -> "EXPLAIN FORMAT=TREE";
            };
            assertThat(shop.rows(explain + " SELECT * FROM shop_refs").toString())
                    .doesNotContain("CORRELATED", "SubPlan", "dependent");
        }
    }

    @InEveryDialect
    void showsAndJoinsTheKeysOfAStockSinkAsText(Dialect dialect) throws SQLException {
        List<String> ids = List.of("a", "A", "á", "a ", "😀", "i".repeat(2000) + "a", "i".repeat(2000) + "A");
        try (ViewFixture shop = new ViewFixture(dialect)) {
            for (int i = 0; i < ids.size(); i++) {
                shop.put("{'_id':'%s','n':%d,'refs':['%1$s']}".formatted(ids.get(i), i));
            }
            shop.keyAsASink("shop");
            shop.restart("'v': {'joins': {'refs': 'all'}}, 'all': {}");
            assertThat(shop.rows("SELECT refs__n AS n FROM shop_v_x_refs WHERE n = refs__n ORDER BY 1"))
                    .containsExactly("n=0", "n=1", "n=2", "n=3", "n=4", "n=5", "n=6");
            assertThat(shop.rows("SELECT upper(id) AS u, upper(refs__id) AS far FROM shop_v_x_refs WHERE id = 'a'"))
                    .containsExactly("u=A far=A");
        }
    }

    @Test
    void readsTheTimesThatConfluentsSinkWritesToSqlite() throws SQLException {
        try (ViewFixture shop =
                new ViewFixture(Dialect.SQLITE, Map.of("columns", "a:date, b:date, c:timestamp, d:timestamp"))) {
            shop.put("{'_id':'x','a':'2024-02-29','b':'2024-02-29','c':0,'d':0}");
            shop.execute("UPDATE shop SET a = a || ' 00:00:00.000', b = b || ' 00:00:00.000',"
                    + " c = '2024-02-29 10:00:00.123', d = '2024-02-29 10:00:00.123'");
            shop.restart("'v': {'types': {'b':'timestamp', 'c':'date'}}");
            assertThat(shop.rows("SELECT * FROM shop_v"))
                    .containsExactly(
                            "id=x a=2024-02-29 b=2024-02-29T00:00:00.000Z c=2024-02-29 d=2024-02-29T10:00:00.123Z");
        }
    }

    @InEveryDialect
    void aValueThatDoesNotFitItsTypeIsNull(Dialect dialect) throws SQLException {
        List<String> cases = """
                'x' text=x
                '' text=
                true text=true boolean=1
                'TRUE' text=TRUE
                0 text=0 boolean=0 number=0 int64=0 decimal=0.00 timestamp=1970-01-01T00:00:00.000Z
                -1.5 text=-1.5 number=-1.5 decimal=-1.50
                1.005 text=1.005 number=1.005
                0.000093 text=0.000093 number=0.000093
                0.30000000000000004 text=0.30000000000000004 number=0.30000000000000004
                1700000000123 text=1700000000123 number=1700000000123 int64=1700000000123 decimal=1700000000123.00 timestamp=2023-11-14T22:13:20.123Z
                9007199254740993 text=9007199254740993 int64=9007199254740993 decimal=9007199254740993.00
                '12.300' text=12.300 number=12.3 decimal=12.30
                '12.0' text=12.0 number=12 int64=12 decimal=12.00 timestamp=1970-01-01T00:00:00.012Z
                '007' text=007
                '1-2' text=1-2
                '1\\n' text=1~
                '-9223372036854775808' text=-9223372036854775808 int64=-9223372036854775808 decimal=-9223372036854775808.00
                9223372036854775808 text=9223372036854775808 decimal=9223372036854775808.00
                1e999 text=1e999
                9.5e15 number=9500000000000000
                '2024-02-29' text=2024-02-29 date=2024-02-29 timestamp=2024-02-29T00:00:00.000Z
                '2023-02-29' text=2023-02-29
                '1900-02-29' text=1900-02-29
                '0000-01-01' text=0000-01-01
                '2024-01-01T24:00:00Z' text=2024-01-01T24:00:00Z
                '2024-01-01T10:00:00' text=2024-01-01T10:00:00
                '2024-01-01T10:00:00.Z' text=2024-01-01T10:00:00.Z
                '2024-01-01T10:00:00Z' text=2024-01-01T10:00:00Z date=2024-01-01 timestamp=2024-01-01T10:00:00.000Z
                '2024-01-01T23:50:00.999999-00:30' text=2024-01-01T23:50:00.999999-00:30 date=2024-01-01 timestamp=2024-01-02T00:20:00.999Z
                """.lines().toList();
        List<String> types = List.of("text", "boolean", "number", "int64", "decimal(2)", "date", "timestamp");
        UnaryOperator<String> name = type -> type.replace("(2)", "");
        try (ViewFixture shop = new ViewFixture(dialect)) {
            for (int i = 0; i < cases.size(); i++) {
                String value = cases.get(i).substring(0, cases.get(i).indexOf(' '));
                String fields = types.stream()
                        .map(type -> "'" + name.apply(type) + "':" + value)
                        .collect(joining(","));
                shop.put("{'_id':'%02d',%s,'v':[{%s}]}".formatted(i, fields, fields));
            }
            Function<String, String> casts = prefix -> types.stream()
                    .map(type -> "'" + prefix + name.apply(type) + "':'" + type + "'")
                    .collect(joining(",", "'types':{", "}"));
            shop.restart(
                    "'rows':{'exclude':'v'," + casts.apply("") + "},'items':{'include':'v'," + casts.apply("v.") + "}");
            List<String> expected = cases.stream()
                    .map(line -> line.substring(line.indexOf(' ') + 1).replace('~', '\n'))
                    .toList();
            assertThat(shop.rows("SELECT * FROM shop_rows ORDER BY id"))
                    .map(row -> row.replaceFirst("id=\\d+ ", ""))
                    .containsExactlyElementsOf(expected);
            assertThat(shop.rows("SELECT * FROM shop_items_x_v ORDER BY id"))
                    .map(row -> row.replaceFirst("id=\\d+ v_index=0 ", "").replace("v_", ""))
                    .containsExactlyElementsOf(expected);
        }
    }

    @InEveryDialect
    void castsDeclaredColumnsToo(Dialect dialect) throws SQLException {
        try (ViewFixture shop =
                new ViewFixture(dialect, Map.of("columns", "a:decimal(2), b:date, c:timestamp, d:timestamp"))) {
            shop.put("{'_id':'x','a':12,'b':'2024-02-29','c':1700000000123,'d':1700000000123}");
            shop.restart("'v': {'types': {'a':'int64', 'b':'timestamp', 'c':'date', 'd':'text'}}");
            assertThat(shop.rows("SELECT * FROM shop_v"))
                    .containsExactly("id=x a=12 b=2024-02-29T00:00:00.000Z c=2023-11-14 d=2023-11-14T22:13:20.123Z");
        }
    }

    @InEveryDialect
    void servesEachDatabaseThatHasTheMember(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect)) {
            shop.write(shop.claim("north", null, "{\"_id\":\"a\",\"total\":1}"));
            shop.write(shop.claim("south", null, "{\"_id\":\"a\",\"name\":1}"));
            assertThat(shop.restart("'sales': {'member': 'total'}")).containsExactly("north_sales");
            assertThat(shop.mistakes()).isEmpty();
        }
    }

    @InEveryDialect
    void aDeclaredColumnAndAViewTakeTheSameValues(Dialect dialect) throws SQLException {
        List<String[]> cases =
                """
                text | 7.50 | 7.5
                text | false | false
                boolean | '1' | 1
                boolean | 2 |
                number | '3.25' | 3.25
                number | '1e3' |
                int64 | '30.0' | 30
                int64 | '007' |
                date | '2024-01-01T23:50:00-03:00' | 2024-01-01
                date | 1530978315000 |
                timestamp | '1530978315000' | 2018-07-07T15:45:15.000Z
                timestamp | '2024-01-01T10:00:00.999999Z' | 2024-01-01T10:00:00.999Z
                timestamp | '2024-01-01' | 2024-01-01T00:00:00.000Z
                timestamp(seconds) | 1530978315 | 2018-07-07T15:45:15.000Z
                timestamp(seconds) | 1530978315.1239 | 2018-07-07T15:45:15.123Z
                timestamp(seconds) | '-0.5' | 1969-12-31T23:59:59.500Z
                timestamp(seconds) | 1530978315000 |
                timestamp(microseconds) | '1530978315123999' | 2018-07-07T15:45:15.123Z
                timestamp(microseconds) | -12 | 1970-01-01T00:00:00.000Z
                timestamp(nanoseconds) | 1530978315123999999 | 2018-07-07T15:45:15.123Z
                date(seconds) | 1530978315 | 2018-07-07
                date(yyyy/MM/dd) | '2000/10/23' | 2000-10-23
                date(yyyy/MM/dd) | '2000-10-23' | 2000-10-23
                date(yyyy/MM/dd) | '2001/02/29' |
                date(yyyy/MM/dd) | '2000/1x/23' |
                date(yyyy/MM/dd) | '2000/10/23 ' |
                date(yyyyMMdd) | 20001023 | 2000-10-23
                timestamp(d.M.yyyy H:mm) | '3.12.2024 9:05' | 2024-12-03T09:05:00.000Z
                timestamp(d.M.yyyy H:mm) | '13.2.2024 19:05' | 2024-02-13T19:05:00.000Z
                timestamp(d.M.yyyy H:mm) | '13.2.2024 24:00' |
                """.lines().map(line -> (line + " ").split("\\| ", -1)).toList();
        List<String> types =
                cases.stream().map(line -> line[0].strip()).distinct().toList();
        Function<String, String> each = format -> types.stream()
                .map(type -> format.formatted(types.indexOf(type), type))
                .collect(joining(","));
        try (ViewFixture shop = new ViewFixture(dialect, Map.of("columns", each.apply("c%d:%s")))) {
            for (String[] line : cases) {
                shop.write(shop.claim(
                        "shop",
                        null,
                        "{'_id':'%d','c%d':%3$s,'v%2$d':%3$s}"
                                .formatted(cases.indexOf(line), types.indexOf(line[0].strip()), line[1])
                                .replace('\'', '"')));
            }
            shop.restart("'v': {'types': {" + each.apply("'v%d':'%s'") + "}}");
            for (String[] line : cases) {
                String value = line[2].strip();
                assertThat(shop.values("SELECT c%1$d AS c, v%1$d AS v FROM shop_v WHERE id = '%2$d'"
                                .formatted(types.indexOf(line[0].strip()), cases.indexOf(line))))
                        .as(String.join("", line))
                        .containsExactly(value.isEmpty() ? Map.of() : Map.of("c", value, "v", value));
            }
        }
    }
}
