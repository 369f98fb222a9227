// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** conda-forge's Firefox, headless and driven through WebDriver. It looks up no host. */
public final class Firefox implements AutoCloseable {
    /** The console also holds what no script can catch, such as a violation of the page's security policy. */
    private static final String CONSOLE = """
            return Services.console.getMessageArray()
                .filter(message => message instanceof Ci.nsIScriptError && message.sourceName.startsWith('http'))
                .map(message => message.message)""";

    private final ServerFolder sandbox;
    private final RestClient driver;
    private final String session;

    private Firefox(ServerFolder sandbox) {
        this.sandbox = sandbox;
        int port = Loopback.freePort();
        driver = new RestClient("http://" + Loopback.HOST + ":" + port, Map.of());
        sandbox.start(FirefoxLauncher.driver(sandbox, port), Duration.ZERO);
        sandbox.awaitStart(() -> driver.answers("/status"));
        Map<String, Object> wanted = Map.of("alwaysMatch", Map.of("moz:firefoxOptions", FirefoxLauncher.OPTIONS));
        session = "/session/"
                + driver.request("POST", "/session", Map.of("capabilities", wanted))
                        .at("/value/sessionId")
                        .asText();
    }

    public static Firefox start() {
        return ServerFolder.open("firefox", Firefox::new);
    }

    /** Returns once the page has loaded. What its scripts fetch may still be under way. */
    public void open(String url) {
        command("POST", "/url", Map.of("url", url));
    }

    /** The document as its scripts have left it by now. */
    public String html() {
        return command("GET", "/source", null).asText();
    }

    /** The errors and warnings that pages have caused so far. */
    public List<String> errors() {
        command("POST", "/moz/context", Map.of("context", "chrome"));
        JsonNode messages = command("POST", "/execute/sync", Map.of("script", CONSOLE, "args", List.of()));
        command("POST", "/moz/context", Map.of("context", "content"));
        return messages.valueStream().map(JsonNode::asText).toList();
    }

    /** Saves a picture of the whole page. */
    public void screenshot(Path png) {
        String picture = command("GET", "/moz/screenshot/full", null).asText();
        try {
            Files.write(png, Base64.getDecoder().decode(picture));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private JsonNode command(String method, String path, @Nullable Object body) {
        return driver.request(method, session + path, body).path("value");
    }

    @Override
    public void close() {
        try (sandbox) {
            // A browser that is killed leaves helper processes behind, which write to its profile.
            driver.send("DELETE", session, null);
        }
    }
}
