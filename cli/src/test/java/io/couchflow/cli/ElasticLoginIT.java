// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.couchflow.cli.console.Console;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The way to the cluster. The tests' Elasticsearch has no security, so a server that refuses everyone stands in. */
class ElasticLoginIT {
    private final Database database = CouchDb.shared().createDatabase();
    private final List<String> logins = new CopyOnWriteArrayList<>();
    private HttpsServer server;
    private String address;
    private String caFile;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        HeldCertificate certificate = new HeldCertificate.Builder()
                .addSubjectAlternativeName("127.0.0.1")
                .build();
        caFile = Files.writeString(folder.resolve("ca.pem"), certificate.certificatePem())
                .toString();
        server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(new HandshakeCertificates.Builder()
                .heldCertificate(certificate)
                .build()
                .sslContext()));
        server.createContext("/", exchange -> {
            logins.add(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
            exchange.sendResponseHeaders(401, -1);
            exchange.close();
        });
        server.start();
        address = "127.0.0.1:" + server.getAddress().getPort();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @ParameterizedTest
    @CsvSource({
        "ann:hunter2%2F@, aWQ6aHVudGVyMg==,        Basic YW5uOmh1bnRlcjIv",
        "'',              aWQ6aHVudGVyMg==,        ApiKey aWQ6aHVudGVyMg==",
        "'',              ApiKey aWQ6aHVudGVyMg==, ApiKey aWQ6aHVudGVyMg==",
        "'',              id:hunter2,              ApiKey aWQ6aHVudGVyMg=="
    })
    void logsInAsTheUserOrElseWithTheKey(String user, String key, String header) {
        once(Map.of("ESCONFIG", "https://" + user + address + "/", "ES_API_KEY", key, "ES_CA_FILE", caFile))
                .failedWith("refused the login");
        assertThat(logins).containsExactly(header);
    }

    @Test
    void anUntrustedServerGetsNoPassword() {
        once(Map.of("ESCONFIG", "https://ann:hunter2@" + address)).failedWith("For a private CA, set ES_CA_FILE");
        assertThat(logins).isEmpty();
    }

    @Test
    void aCouchDbGivenByMistakeIsLeftAlone() {
        try (FaultProxy proxy = FaultProxy.start(CouchDb.shared().url())) {
            String login =
                    "//" + CouchDb.shared().username() + ":" + CouchDb.shared().password() + "@";
            proxy.inject(request -> true, Fault.reply(404, "{\"error\":\"not_found\"}", Map.of()));
            once(Map.of("ESCONFIG", proxy.url().replace("//", login))).failedWith("is not Elasticsearch");
            assertThat(proxy.requests()).singleElement().asString().startsWith("GET");
        }
    }

    private Run once(Map<String, String> environment) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] arguments = {
            "-u", CouchDb.shared().urlWithCredentials(), "-d", database.name(), "-dt", "OpenSearch", "--once"
        };
        int code =
                Main.run(new Console(new PrintWriter(out, true), new PrintWriter(err, true), environment), arguments);
        return new Run(code, out.toString(), err.toString());
    }
}
