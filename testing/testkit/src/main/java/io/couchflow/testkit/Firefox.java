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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** conda-forge's Firefox, headless and driven through WebDriver. It looks up no host. */
public final class Firefox implements AutoCloseable {
    /** WebDriver's codes for keys that have no character. */
    public static final String TAB = "\uE004";

    public static final String ENTER = "\uE007";
    public static final String BACKSPACE = "\uE003";
    private static final char CONTROL = '\uE009';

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
        return inBrowser(CONSOLE).valueStream().map(JsonNode::asText).toList();
    }

    /** The text that a user sees in each element that the selector finds, with single spaces. */
    public List<String> texts(String selector) {
        return run("return [...document.querySelectorAll(arguments[0])].map(found => found.innerText)", selector)
                .valueStream()
                .map(text -> text.asText().replaceAll("\\s+", " ").strip())
                .toList();
    }

    /** Runs a function's body in the page. */
    public JsonNode run(String script, Object... arguments) {
        return command("POST", "/execute/sync", Map.of("script", script, "args", List.of(arguments)));
    }

    /** Narrows the page. A window cannot be as narrow as a phone. */
    public void setWidth(int pixels) {
        command("POST", "/window/rect", Map.of("width", Math.max(pixels, 600), "height", 900));
        inBrowser("gBrowser.selectedBrowser.style.maxWidth = '" + pixels + "px'");
    }

    /** Clicks the first element that the selector finds, with the mouse. */
    public void click(String selector) {
        JsonNode found = command("POST", "/element", Map.of("using", "css selector", "value", selector));
        command("POST", "/element/" + found.elements().next().asText() + "/click", Map.of());
    }

    /** Presses one key after another. */
    public void type(String keys) {
        press(keys.chars().boxed().flatMap(key -> Stream.of(key("keyDown", key), key("keyUp", key))));
    }

    /** Presses a key with Control. */
    public void control(char letter) {
        press(Stream.of(key("keyDown", CONTROL), key("keyDown", letter), key("keyUp", letter), key("keyUp", CONTROL)));
    }

    private void press(Stream<Map<String, String>> strokes) {
        Map<String, Object> keyboard = Map.of("type", "key", "id", "keyboard", "actions", strokes.toList());
        command("POST", "/actions", Map.of("actions", List.of(keyboard)));
    }

    private static Map<String, String> key(String action, int key) {
        return Map.of("type", action, "value", Character.toString(key));
    }

    private JsonNode inBrowser(String script) {
        command("POST", "/moz/context", Map.of("context", "chrome"));
        JsonNode result = run(script);
        command("POST", "/moz/context", Map.of("context", "content"));
        return result;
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
