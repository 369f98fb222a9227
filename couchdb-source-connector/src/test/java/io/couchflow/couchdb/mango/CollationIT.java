// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.jr.ob.JSON;
import com.ibm.icu.text.Collator;
import com.ibm.icu.util.ULocale;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CollationIT {
    @Test
    void asciiIsOrderedAsIcuOrdersIt() {
        List<String> texts = IntStream.range(0, 128)
                .mapToObj(Character::toString)
                .flatMap(c -> Stream.of(c, "a" + c, "A" + c, c + "b", c + "B", c + "\u0301", "l" + c + "·", "aé" + c))
                .toList();

        assertThat(texts.stream().sorted(Collation.ORDER))
                .containsExactlyElementsOf(texts.stream()
                        .sorted(Collator.getInstance(ULocale.ROOT))
                        .toList());
    }

    @Test
    void aViewsKeysComeInItsOrder() throws IOException {
        CouchDb couch = CouchDb.shared();
        Database database = couch.createDatabase();
        RandomSelectors values = new RandomSelectors(new Random(1));
        database.write(Stream.generate(() -> "{\"key\":" + values.value(3) + "}")
                .limit(500)
                .toList());
        database.put("""
                {"_id": "_design/d", "views": {"v": {"map": "function (doc) { emit(doc.key); }"}}}""");

        List<Object> keys = new ArrayList<>();
        for (JsonNode row : couch.request("GET", database.path() + "/_design/d/_view/v", null)
                .path("rows")) {
            keys.add(JSON.std.anyFrom(row.path("key").toString()));
        }

        assertThat(keys).hasSize(500).isSortedAccordingTo(Collation.ORDER);
    }
}
