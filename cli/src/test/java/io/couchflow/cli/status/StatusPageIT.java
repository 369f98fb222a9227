// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.couchflow.feed.Lag;
import io.couchflow.feed.health.ConnectorSample;
import io.couchflow.feed.health.Health;
import io.couchflow.feed.health.Monitor;
import io.couchflow.feed.health.Problem;
import io.couchflow.feed.health.Status;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import io.couchflow.testkit.Firefox;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The page in a real browser, with 1,000 made-up databases. VerdictIT has it on real workers. */
class StatusPageIT {
    private static final String LONG_NAME = "userdb-" + "6c6f6e67".repeat(12) + "-";
    private static final String SEQ = "4289-g1AAAACReJzLYWBg" + "YMpgTmHgzcvPy09JdcjLz8gvLskBCScyJNX".repeat(5);

    @AutoClose
    private static final Firefox BROWSER = Firefox.start();

    private final AtomicLong clock = new AtomicLong(System.currentTimeMillis());
    private final Monitor monitor = new Monitor("http://127.0.0.1:8083/", Duration.ofMinutes(1));

    @AutoClose
    private final StatusPage page = new StatusPage("127.0.0.1", 0, Duration.ofSeconds(5), clock::get);

    @AfterEach
    void noScriptHasFailed() {
        assertThat(BROWSER.errors()).isEmpty();
    }

    @Test
    void onAPhoneAndByKeyboardEveryDatabaseCanBeFoundReadAndCopied() {
        open(page.url(), 390, 777);
        assertThat(BROWSER.texts("li .name span")).hasSize(10).startsWith(name(777), name(0), name(1));

        BROWSER.type(Firefox.TAB + "-0999");
        assertThat(BROWSER.texts("li .name span")).containsExactly(name(999));
        tabTo("Copy the name " + name(999));
        BROWSER.type(Firefox.ENTER + Firefox.TAB + Firefox.ENTER);
        eventually(() -> assertThat(BROWSER.texts("#notice")).containsExactly("Copied."));
        assertThat(BROWSER.texts("li details")).containsExactly("offset 4,289 " + SEQ);
        assertThat(BROWSER.run("""
                        return [innerWidth, ...[...document.querySelectorAll('body *:not(svg *)')].filter(part =>
                            part.getBoundingClientRect().right > innerWidth
                              || (part.clientWidth && part.scrollWidth > part.clientWidth + 1))
                          .map(part => part.outerHTML.slice(0, 80))]""")).as("nothing is cut off").hasToString("[390]");
        BROWSER.screenshot(Path.of("target/status-phone.png"));
        assertThat(pasted()).isEqualTo(name(999));

        BROWSER.run("Object.defineProperty(navigator, 'clipboard', {value: undefined})");
        tabTo("Copy the offset of " + name(777));
        BROWSER.type(Firefox.ENTER);
        assertThat(pasted()).as("without the API that needs HTTPS").isEqualTo(SEQ);

        BROWSER.click(".more");
        assertThat(BROWSER.texts("li")).hasSize(1000);
    }

    @Test
    void itUpdatesAroundASelectionAndTheFocus() {
        open(page.url(), 1100);
        String row = "li[data-key='" + name(3) + "'] ";
        BROWSER.click(row + "summary");
        BROWSER.click(row + "code");
        assertThat(selection()).as("a click takes the whole offset").isEqualTo(SEQ);

        show(3, 500);
        eventually(() -> assertThat(BROWSER.texts("#summary")).containsExactly("unreachable"));
        assertThat(BROWSER.texts("li .name span")).startsWith(name(3), name(500), name(0));
        assertThat(selection()).isEqualTo(SEQ);

        BROWSER.click(row + ".copy");
        show();
        eventually(() -> assertThat(BROWSER.texts("#summary")).containsExactly("up to date"));
        assertThat(BROWSER.texts("li .name span")).startsWith(name(0), name(1), name(2), name(3), name(4));
        assertThat(focused()).isEqualTo("Copy the name " + name(3));
    }

    @Test
    void oldFiguresAreNeverGreenAndSaySoWhereverThePageIsScrolledTo() {
        try (FaultProxy proxy = FaultProxy.start(page.url().replaceFirst("/$", ""))) {
            open(proxy.url() + "/", 390);
            BROWSER.run("scrollTo(0, document.body.scrollHeight)");
            clock.addAndGet(40_000);
            assertOutdated("A poll of http://127.0.0.1:8083/ is taking too long\\. These figures are 4\\d s old\\.");

            show();
            eventually(() -> assertThat(BROWSER.texts("#summary, #outdated")).containsExactly("up to date", ""));
            proxy.always(request -> true, Fault.stall());
            assertOutdated("Couchflow does not answer\\. These figures are \\d+ s old\\.");
            BROWSER.screenshot(Path.of("target/status-outdated.png"));
        }
    }

    private static void assertOutdated(String banner) {
        eventually(() -> assertThat(BROWSER.texts("#outdated").get(0)).matches(banner));
        assertThat(BROWSER.texts("#summary, .good")).containsExactly("unknown");
        assertThat(BROWSER.texts("li").get(0)).contains("was up to date").containsPattern("0 behind, \\d+ s ago");
        assertThat(BROWSER.run("const box = document.getElementById('outdated').getBoundingClientRect();"
                                + " return scrollY > 0 && box.top >= 0 && box.bottom <= innerHeight")
                        .asBoolean())
                .as("the banner is on the screen")
                .isTrue();
    }

    private void open(String url, int width, Integer... gone) {
        show(gone);
        BROWSER.setWidth(width);
        BROWSER.open(url);
        eventually(() -> assertThat(BROWSER.texts("article")).hasSize(1));
    }

    private void show(Integer... gone) {
        Problem missing = new Problem(Health.UNREACHABLE, "It does not exist.", "Restore it.");
        List<ConnectorSample.Part> parts = IntStream.range(0, 1000)
                .mapToObj(i -> Set.of(gone).contains(i)
                        ? new ConnectorSample.Part(name(i), SEQ, 4289L, null, missing)
                        : new ConnectorSample.Part(name(i), SEQ, 4289L, Lag.exactly(0), null))
                .toList();
        List<Status.Task> tasks = List.of(new Status.Task("RUNNING", "127.0.0.1:8083"));
        ConnectorSample sample = new ConnectorSample(
                "users", "source", "RUNNING", tasks, List.of(), parts, List.of(), Duration.ZERO, "");
        page.show(monitor.update(clock.addAndGet(1000), List.of(sample)), monitor);
    }

    private static String name(int database) {
        return LONG_NAME + "%04d".formatted(database);
    }

    private static void tabTo(String label) {
        for (int presses = 0; presses < 10 && !focused().equals(label); presses++) {
            BROWSER.type(Firefox.TAB);
        }
        assertThat(focused()).isEqualTo(label);
    }

    /** Pastes into the filter, and empties that again. */
    private static String pasted() {
        BROWSER.click("#filter");
        BROWSER.control('a');
        BROWSER.control('v');
        String text = BROWSER.run("return document.activeElement.value").asText();
        BROWSER.control('a');
        BROWSER.type(Firefox.BACKSPACE);
        return text;
    }

    private static String focused() {
        return BROWSER.run("return document.activeElement.ariaLabel").asText();
    }

    private static String selection() {
        return BROWSER.run("return getSelection().toString()").asText();
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(30)).untilAsserted(assertion);
    }
}
