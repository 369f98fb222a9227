// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AttachmentWritesIT {
    /** CouchDB compresses the first, so that its digest is not that of its body. */
    private static final String BOTH =
            "{'_attachments':{'a/t.txt':{'content_type':'text/plain','data':'aGVsbG8='},'b':{'content_type':'image/png','data':'AAE='}}}";

    private final CouchDb couch = CouchDb.shared();
    private final Database db = couch.createDatabase();

    @AutoClose
    private DrivenSink sink;

    @Test
    void storedAttachmentsSurviveUnlessTheRecordRemovesThem() {
        start();
        sink.write("a", "{'n':0}", "a", BOTH, "a", "{'n':1}", "a", "{'n':2}");
        assertThat(sink.attachments("a")).isEqualTo(Map.of("a/t.txt", "aGVsbG8=", "b", "AAE="));
        assertThat(sink.get("a").path("n").asInt()).isEqualTo(2);

        sink.write("a", "{'_attachments':{'b':null,'c':{'data':''}}}");
        assertThat(sink.attachments("a")).isEqualTo(Map.of("a/t.txt", "aGVsbG8=", "c", ""));

        sink.write("a", null, "a", "{}");
        assertThat(sink.documents()).isEqualTo(Map.of("a", "{}"));
    }

    @Test
    void equalBodiesMakeNoRevisionAndOthersDo() {
        start();
        sink.write("a", BOTH);
        sink.write("a", BOTH);
        assertThat(sink.rev("a")).startsWith("1-");

        sink.write("a", BOTH.replace("aGVsbG8=", "aGFsbG8="));
        assertThat(sink.attachments("a")).containsEntry("a/t.txt", "aGFsbG8=");
        assertThat(sink.get("a").at("/_attachments/b/revpos").asInt())
                .as("not sent again")
                .isEqualTo(1);

        sink.write("a", BOTH.replace("image/png", "image/gif"));
        assertThat(sink.get("a").at("/_attachments/b/content_type").asText()).isEqualTo("image/gif");
    }

    @Test
    void namesThatMeanSomethingInAUrlAreComparedToo() {
        start();
        List<String> names = List.of(".", "..", "%2e", "a b+c?d#e/é", "n".repeat(9000));
        for (int replay = 0; replay < 2; replay++) {
            names.forEach(name -> sink.write(name, BOTH, "of " + name, BOTH.replace("a/t.txt", name)));
            sink.write("unnamed", BOTH.replace("a/t.txt", ""));
        }
        assertThat(db.documents().values())
                .hasSize(2 * names.size() + 1)
                .allSatisfy(
                        document -> assertThat(document.path("_rev").asText()).startsWith("1-"));
    }

    @Test
    void aStubMustBeOfWhatIsStored() {
        start();
        sink.write("a", BOTH);
        String stub = "{'n':1,'_attachments':{'%s':{'stub':true,'revpos':7,'digest':'%s'}}}";
        String digest = sink.get("a").at("/_attachments/b/digest").asText();
        sink.write(
                "a",
                stub.formatted("b", digest),
                "a",
                stub.formatted("b", "md5-other"),
                "a",
                stub.formatted("c", digest),
                "new",
                stub.formatted("b", digest));

        assertThat(sink.get("a").path("n").asInt()).isEqualTo(1);
        assertThat(sink.reasons())
                .zipSatisfy(
                        List.of("has another", "lacks it", "lacks it"),
                        (reason, words) -> assertThat(reason).contains(words, "couchdb.include.attachments"));
    }

    @ParameterizedTest
    @CsvSource({"auto, replace, 0", "auto, merge, 2", "true, replace, 2", "false, merge, 0"})
    void aSourcesDocumentListsAllItsAttachments(String keep, String mode, int left) {
        start("document.keep.attachments=" + keep, "write.mode=" + mode);
        sink.write("a", BOTH);
        sink.writeWithHeaders("a", "{'_id':'a','_rev':'2-x'}", "couchflow.database", "shop");
        assertThat(sink.attachments("a")).hasSize(left);
    }

    private void start(String... settings) {
        sink = new DrivenSink(couch, db, settings);
    }
}
