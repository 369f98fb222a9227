// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Doubles;
import io.couchflow.testkit.Dialect;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

class ArrayViewsIT {
    @InEveryDialect
    void flattensUnevenObjects(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect)) {
            shop.put(
                    "{'_id':'a','n':'x','basket':[{'sku':'p','qty':2},{'sku':'q','gift':{'to':'Bo'},'index':7},{},null]}",
                    "{'_id':'b','basket':[]}",
                    "{'_id':'c','basket':'none'}",
                    "{'_id':'d','basket':{'sku':'no element'}}");
            assertThat(String.join("\n", shop.rows("SELECT * FROM shop_x_basket ORDER BY basket_index")))
                    .matches("""
                            id=a n=x basket_index=0 basket_sku=p basket_qty=2
                            id=a n=x basket_index=1 basket_sku=q basket_gift_to=Bo basket_index_\\w{6}=7
                            id=a n=x basket_index=2
                            id=a n=x basket_index=3""");
        }
    }

    @InEveryDialect
    void aValueShowsInTheOneSiblingOfItsKind(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect)) {
            shop.put("{'_id':'a','v':[1,'1',2.5,true,false,9007199254740993,-9223372036854775808,[1,'x'],"
                    + "'[2]','null',1e18,{'k':9007199254740993},{'k':5},{'k':5.0},{'k':'true'},[{'k':1}]]}");
            assertThat(shop.rows("SELECT * FROM shop_x_v ORDER BY v_index"))
                    .map(row -> row.replaceFirst("id=a v_index=\\d+ ", ""))
                    .containsExactly(
                            "v=1",
                            "v__text=1",
                            "v=2.5",
                            "v__boolean=1",
                            "v__boolean=0",
                            "v__bigint=9007199254740993",
                            "v__bigint=-9223372036854775808",
                            "v__json=[1,\"x\"]",
                            "v__text=[2]",
                            "v__text=null",
                            "v=1000000000000000000",
                            "v_k=9007199254740993",
                            "v_k=5",
                            "v_k__number=5",
                            "v_k__text=true",
                            "v__json=[{\"k\":1}]");
        }
    }

    @InEveryDialect
    void anOddArrayBreaksNoView(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect, Map.of("columns", "v:json"))) {
            shop.put(
                    "{'_id':'a','v':[18446744073709551615,\t \t1e999,{'k':-1e-999},1234567890123456789012345]}",
                    "{'_id':'b','v':['\\ud800','x\\uDC00','\\uD83D\\uDE00','\\\\uD800','\\u0000']}",
                    "{'_id':'c','v':[\t \t1\t \t]}",
                    "{'_id':'d','v':" + "[".repeat(99) + "1" + "]".repeat(99) + "}",
                    "{'_id':'deep','v':" + "[".repeat(50_000) + "]".repeat(50_000) + "}",
                    "{'_id':'long key','v':[{'" + "k".repeat(70_000) + "':1}]}",
                    "{'_id':'object','v':{'k':'x'}}",
                    "{'_id':'string','v':'[1]'}");
            assertThat(shop.rows("SELECT * FROM shop_x_v ORDER BY id, v_index"))
                    .map(row -> row.replaceFirst("id=(.) v_index=\\d+", "$1"))
                    .containsExactly(
                            "a v=18446744073709551615",
                            "a v=1e999",
                            "a v_k=-1e-999",
                            "a v=1234567890123456789012345",
                            "b v=\\uD800",
                            "b v=x\\uDC00",
                            "b v=😀",
                            "b v=\\uD800",
                            "b v=␀",
                            "c v__number=1",
                            "d v__json=" + "[".repeat(98) + "1" + "]".repeat(98));
        }
    }

    @InEveryDialect
    void valuesPastTheLimitShowInExtra(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect, Map.of("max.columns", "4"))) {
            shop.put("{'_id':'a','v':[{'a':1,'é\\'':2},{'a':true,'é\\'':'x'},{'a':4,'c':[5]},'s']}");
            assertThat(shop.rows("SELECT * FROM shop_x_v ORDER BY v_index"))
                    .containsExactly(
                            "id=a v_index=0 v_a=1 v_é_=2",
                            "id=a v_index=1 v_a__boolean=1 v__extra={\"é\\\"\":\"x\"}",
                            "id=a v_index=2 v_a=4 v__extra={\"c\":[5]}",
                            "id=a v_index=3 v=s");
        }
    }

    @InEveryDialect
    void takesAFullTableWithFullElements(Dialect dialect) throws SQLException {
        String fields =
                IntStream.range(0, 200).mapToObj(i -> "'k" + i + "':'x'").collect(joining(","));
        String deep = "{'d':".repeat(18) + "1" + "}".repeat(18);
        try (ViewFixture shop = new ViewFixture(dialect)) {
            shop.put("{'_id':'a','v':[{" + fields + "}],'w':[" + deep + "]," + fields + "}");
            assertThat(shop.values("SELECT * FROM shop_x_v").get(0))
                    .containsEntry("v_k179", "x")
                    .hasEntrySatisfying(
                            "v__extra",
                            extra -> assertThat(extra).contains("k180").doesNotContain("k179"));
            assertThat(shop.values("SELECT * FROM shop_x_w").get(0))
                    .containsEntry("w" + "_d".repeat(16), "{\"d\":{\"d\":1}}");
        }
    }

    @InEveryDialect
    void everyValueOfRandomElementsShowsOnce(Dialect dialect) throws SQLException {
        Random random = new Random(6);
        List<List<String>> expected = new ArrayList<>();
        ArrayNode array = new ObjectMapper().createArrayNode();
        for (int i = 0; i < 300; i++) {
            List<String> values = new ArrayList<>();
            ObjectNode element = array.addObject();
            for (String key : KEYS) {
                switch (random.nextInt(4)) {
                    case 0 -> element.putPOJO(key, value(random, values));
                    case 1 -> element.putObject(key).putPOJO(KEYS.get(key.length() % 3), value(random, values));
                    default -> element.putNull(key);
                }
            }
            values.addAll(List.of("a", String.valueOf(i)));
            expected.add(values);
        }
        try (ViewFixture shop = new ViewFixture(dialect)) {
            shop.write(shop.claim("shop", null, "{\"_id\":\"a\",\"v\":" + array + "}"));
            shop.refresh();
            // MySQL 8's JSON parser does not always find the nearest double.
            boolean exact =
                    dialect != Dialect.MYSQL || shop.connection.getMetaData().getDatabaseMajorVersion() > 8;
            assertThat(shop.values("SELECT * FROM shop_x_v ORDER BY v_index"))
                    .zipSatisfy(
                            expected,
                            (row, values) -> assertThat(row.values())
                                    .usingElementComparator(
                                            (a, b) -> a.equals(b) || (!exact && areNeighbours(a, b)) ? 0 : 1)
                                    .containsExactlyInAnyOrderElementsOf(values));
        }
    }

    private static boolean areNeighbours(String a, String b) {
        Double first = Doubles.tryParse(a);
        Double second = Doubles.tryParse(b);
        return first != null && second != null && Math.abs(first - second) <= 3 * Math.ulp(first);
    }

    private static final List<String> KEYS = List.of(
            "a",
            "",
            "\"",
            "A",
            "a.b",
            "\\",
            "it's",
            "`",
            "é",
            "😀",
            "0",
            "$[*]",
            "x\ny",
            "?",
            "{fn}",
            "\0",
            "k".repeat(70));

    private static Object value(Random random, List<String> shown) {
        Object value = switch (random.nextInt(5)) {
            case 0 -> random.nextLong();
            case 1 -> random.nextInt();
            case 2 -> random.nextGaussian() * Math.pow(10, random.nextInt(-30, 30));
            case 3 -> true;
            default -> "t" + KEYS.get(random.nextInt(13));
        };
        shown.add(
                value instanceof Double number
                        ? ViewFixture.text(number)
                        : value.equals(true) ? "1" : value.toString());
        return value;
    }

    @InEveryDialect
    void aMapHasARowForEachKey(Dialect dialect) throws SQLException {
        try (ViewFixture shop = new ViewFixture(dialect, Map.of("columns", "stock:map"))) {
            shop.put(
                    "{'_id':'a','stock':{'Leeds':{'count':3,'at':{'bin':'x'}},'leeds':{'count':'9'},'':null,'q\\'.[é😀':1e999}}",
                    "{'_id':'b','stock':{'z':1,'z':2.5,'null':[1]},'seen':{'2024-01-01':true}}",
                    "{'_id':'c','stock':{},'seen':{'2024-01-02':false}}");

            assertThat(shop.rows("SELECT * FROM shop_x_stock"))
                    .containsExactlyInAnyOrder(
                            "id=a stock_key=Leeds stock_count=3 stock_at_bin=x",
                            "id=a stock_key=leeds stock_count__text=9",
                            "id=a stock_key=",
                            "id=a stock_key=q\".[é😀 stock=1e999",
                            "id=b seen={\"2024-01-01\":true} stock_key=z stock__number=2.5",
                            "id=b seen={\"2024-01-01\":true} stock_key=null stock__json=[1]");
            assertThat(shop.rows("SELECT id FROM shop_x_stock WHERE stock_key = 'Leeds'"))
                    .containsExactly("id=a");
            shop.restart("'v': {'rename': {'seen': 'day'}, 'types': {'seen': 'text'}}");
            assertThat(shop.rows("SELECT id, day_key, day FROM shop_v_x_day ORDER BY id"))
                    .containsExactly("id=b day_key=2024-01-01 day=true", "id=c day_key=2024-01-02 day=false");
        }
    }
}
