// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.Identifiers;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlattenerTest {
    private final FlattenFixture warehouse = new FlattenFixture();

    @Test
    void flattensObjectsAndKeepsArraysAsJson() {
        Row row = warehouse.row(RowKey.of("a"), """
                {"_id":"a","_rev":"1-x","ok":true,"address":{"zip":"00512","map":{"latitude":54.2}},"tags":[1,{"b":"]"}]}""");
        assertThat(row.id()).isEqualTo("a");
        assertThat(row.rev()).isEqualTo("1-x");
        assertThat(FlattenFixture.values(row))
                .containsExactly(
                        entry("ok", true),
                        entry("address_zip", "00512"),
                        entry("address_map_latitude", 54.2),
                        entry("tags", "[1,{\"b\":\"]\"}]"));
    }

    @Test
    void aRemovedFieldIsNullAndKeepsItsColumn() {
        warehouse.put("{'x':1,'phone':'555'}");
        assertThat(warehouse.row(RowKey.of("a"), "{\"x\":2}").values()).containsExactly(2.0, null);
    }

    @Test
    void nullAndEmptyObjectsClaimNothing() {
        assertThat(warehouse.put("{'x':null,'y':{},'z':{'w':{}},'_attachments':{}}"))
                .isEmpty();
        assertThat(warehouse.columns()).isEmpty();
    }

    @Test
    void aLaterKindGetsASibling() {
        assertThat(warehouse.put("{'v':1}")).containsExactly(entry("v", 1.0));
        assertThat(warehouse.put("{'v':1.5}")).containsExactly(entry("v", 1.5));
        assertThat(warehouse.put("{'v':'007'}")).containsExactly(entry("v__text", "007"));
        assertThat(warehouse.put("{'v':false}")).containsExactly(entry("v__boolean", false));
        assertThat(warehouse.put("{'v':[]}")).containsExactly(entry("v__json", "[]"));
        assertThat(warehouse.put("{'v':{'w':1}}")).containsExactly(entry("v_w", 1.0));
    }

    @Test
    void integersStayExact() {
        assertThat(warehouse.put("{'n':9007199254740992}")).containsExactly(entry("n", 9007199254740992.0));
        assertThat(warehouse.put("{'n':-9007199254740993}")).containsExactly(entry("n__bigint", -9007199254740993L));
        assertThat(warehouse.put("{'n':9223372036854775808}")).containsExactly(entry("n__text", "9223372036854775808"));
        assertThat(warehouse.put("{'n':1e+21}")).containsExactly(entry("n", 1e21));
        assertThat(warehouse.put("{'n':1e400}")).containsExactly(entry("n__text", "1e400"));
    }

    @Test
    void aBigintColumnTakesSmallIntegersToo() {
        warehouse.put("{'n':9007199254740993}");
        assertThat(warehouse.put("{'n':1.5}")).containsExactly(entry("n__number", 1.5));
        assertThat(warehouse.put("{'n':7}")).containsExactly(entry("n", 7L));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2ndVisit | _2ndvisit
            first name | first_name
            order | order
            x`);--  | x_____
            Größe | größe
            नाम | नाम
            id | id_
            REV | rev_
            xmin | xmin_
            _source | _source_
            _extra | _extra_
            '' | _
            """)
    void namesAColumn(String key, String name) {
        assertThat(warehouse.put("{'" + key + "':1}")).containsOnlyKeys(name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'a':{'b':1}} | {'a_b':2} | a_b
            {'name':1} | {'Name':2} | name
            {'cafe':1} | {'café':2} | café
            {'v':1,'w':1} | {'V':2} | v
            """)
    void aTakenNameGetsAHash(String first, String second, String stem) {
        warehouse.put(first);
        assertThat(warehouse.put(second).keySet()).singleElement().asString().matches(stem + "_[0-9a-f]{6}");
    }

    /** Catalogs keep their names anyway; this keeps a new catalog's names the same from release to release. */
    @Test
    void theHashDependsOnThePathAlone() {
        warehouse.put("{'name':1}");
        assertThat(warehouse.put("{'Name':2}")).containsOnlyKeys("name_" + Identifiers.hash("4:Name", 6));
    }

    @Test
    void longNamesAreShortenedInWholeCharactersAndStayApart() {
        String start = "é".repeat(40);
        warehouse.put("{'" + start + "a':1,'" + start + "b':2}");
        warehouse.put("{'" + start + "a':'x'}");
        assertThat(warehouse.columns())
                .hasSize(3)
                .doesNotHaveDuplicates()
                .allMatch(name -> name.getBytes(UTF_8).length <= 63 && name.startsWith("éé"));
        assertThat(warehouse.columns().get(2)).endsWith("__text");
    }

    @Test
    void attachmentStubsAreOneColumn() {
        assertThat(warehouse.put("{'_attachments':{'f.txt':{'length':2}}}"))
                .containsExactly(entry("_attachments", "{\"f.txt\":{\"length\":2}}"));
    }

    @Test
    void replacesAndCountsNul() {
        assertThat(warehouse.put("{'s':'x\\u0000y','t':'x\\\\u0000y','l':['\\u0000','\\\\u0000','\\\\\\u0000']}"))
                .containsExactly(
                        entry("s", "x␀y"), entry("t", "x\\u0000y"), entry("l", "[\"␀\",\"\\\\u0000\",\"\\\\␀\"]"));
        assertThat(warehouse.flattener.nulValues()).isEqualTo(2);
    }

    @Test
    void idsWithNulAndWithItsSymbolKeepRowsOfTheirOwn() {
        assertThat(RowKey.of("a\0").id()).isEqualTo("a␀");
        Row row = warehouse.row(RowKey.of("a␀"), "{}");
        assertThat(row.id()).isNotEqualTo("a␀");
        assertThat(FlattenFixture.values(row)).containsExactly(entry("id__full", "a␀"));
    }

    @Test
    void aLongIdIsShortenedAndKeptWhole() {
        assertThat(RowKey.of("x".repeat(512)).id()).hasSize(512).doesNotContain("_");
        String id = "€".repeat(171);
        Row row = warehouse.row(RowKey.of(id), "{}");
        assertThat(row.id().getBytes(UTF_8)).hasSizeLessThanOrEqualTo(512);
        assertThat(row.id()).startsWith("€€").isNotEqualTo(RowKey.of(id + "2").id());
        assertThat(FlattenFixture.values(row)).containsExactly(entry("id__full", id));
    }

    @Test
    void aSharedTableNamesEachRowsDatabase() {
        Row row = warehouse.row(RowKey.ofShared("shop:user:1"), "{\"_id\":\"user:1\",\"database\":\"mine\"}");
        assertThat(row.id()).isEqualTo("shop:user:1");
        assertThat(FlattenFixture.values(row))
                .hasSize(2)
                .containsEntry("database", "shop")
                .containsValue("mine");
    }

    @Test
    void valuesPastTheLimitGoToExtraUnderTheirPaths() {
        FlattenFixture narrow = new FlattenFixture(Map.of("max.columns", "2"));
        assertThat(narrow.put("{'a':1,'b':{'c':2,'d':{'e':'x'},'f':[1]},'g':{'h':3}}"))
                .containsOnly(
                        entry("a", 1.0),
                        entry("b_c", 2.0),
                        entry("_extra", "{\"b\":{\"d\":{\"e\":\"x\"},\"f\":[1]},\"g\":{\"h\":3}}"));
    }

    @Test
    void takesWhatCouchDbAccepts() {
        String key = "k".repeat(60_000);
        String text = "t".repeat(8_000_000);
        String deep = "{'d':".repeat(2000) + "1" + "}".repeat(2000);
        String arrays = "[".repeat(2000) + "]".repeat(2000);
        assertThat(warehouse
                        .put("{'" + key + "':true,'text':'" + text + "','deep':" + deep + ",'l':" + arrays + "}")
                        .values())
                .containsExactly(true, text, 1.0, arrays + ArrayMarks.UNREADABLE);
    }

    @Test
    void manyValuesUnderALongKeyDoNotRepeatIt() {
        String values =
                IntStream.range(0, 50_000).mapToObj(i -> "'k" + i + "':1").collect(joining(","));
        String json = "{'" + "k".repeat(ColumnClaims.MAX_PATH_CHARS) + "':{" + values + "}}";
        assertThat(warehouse.put(json)).containsExactly(entry("_extra", json.replace('\'', '"')));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'secret':hunter2} | is not valid JSON at byte
            {'secret':'hunter2' | is not valid JSON at byte
            ['hunter2'] | is not a JSON object
            "" | is not a JSON object
            {} 'hunter2' | has more JSON after its end
            """)
    void badJsonNamesTheDocumentButNotItsContent(String json, String fault) {
        assertThatThrownBy(() -> warehouse.put(json))
                .isInstanceOf(InputException.class)
                .hasMessageStartingWith("The document \"a\" " + fault)
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    @Test
    void refusesNestingPastTheLimit() {
        assertThatThrownBy(() -> warehouse.put("{'a':" + "[".repeat(Json.MAX_DEPTH + 1)))
                .hasMessageContaining("past the limit of 100000 levels");
    }
}
