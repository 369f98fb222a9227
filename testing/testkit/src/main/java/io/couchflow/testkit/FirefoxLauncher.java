// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.util.Map.entry;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** How to start geckodriver and its Firefox, with nothing of the machine's but the C library. */
final class FirefoxLauncher {
    private static final Map<String, Object> NO_NETWORK = Map.ofEntries(
            // These stop whatever the rest has missed. An address such as 127.0.0.1 needs no lookup.
            entry("network.dns.disabled", true),
            entry("network.trr.mode", 5),
            entry("network.proxy.type", 0),
            entry("app.normandy.enabled", false),
            entry("app.update.disabledForTesting", true),
            entry("browser.region.network.url", ""),
            entry("browser.safebrowsing.update.enabled", false),
            entry("datareporting.healthreport.uploadEnabled", false),
            entry("datareporting.policy.dataSubmissionEnabled", false),
            entry("datareporting.usage.uploadEnabled", false),
            entry("dom.push.connection.enabled", false),
            entry("extensions.getAddons.cache.enabled", false),
            entry("extensions.systemAddon.update.enabled", false),
            entry("extensions.update.enabled", false),
            entry("media.gmp-manager.updateEnabled", false),
            entry("network.captive-portal-service.enabled", false),
            entry("network.connectivity-service.enabled", false),
            entry("services.settings.server", "data:,#remote-settings-dummy/v1"),
            entry("telemetry.fog.test.localhost_port", -1));

    static final Map<String, Object> OPTIONS = Map.of("args", List.of("--headless"), "prefs", NO_NETWORK);

    private FirefoxLauncher() {}

    static ProcessBuilder driver(ServerFolder sandbox, int port) {
        Path prefix = install();
        ProcessBuilder command = new ProcessBuilder(
                prefix.resolve("bin/geckodriver").toString(),
                "--host=" + Loopback.HOST,
                "--port=" + port,
                "--binary=" + prefix.resolve("bin/firefox"),
                "--profile-root=" + sandbox.folder(),
                "--allow-system-access");
        Map<String, String> environment = command.environment();
        // The user's desktop, with its modules and services, stays out.
        environment.keySet().retainAll(List.of("PATH"));
        environment.put("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        environment.put("DBUS_SYSTEM_BUS_ADDRESS", "disabled:");
        environment.put("HOME", sandbox.folder().toString());
        environment.put("TMPDIR", sandbox.folder().toString());
        environment.put("LD_LIBRARY_PATH", prefix.resolve("lib").toString());
        // Firefox then aborts rather than leave loopback. Only with this does it take another server for its settings.
        environment.put("MOZ_DISABLE_NONLOCAL_CONNECTIONS", "1");
        return command;
    }

    /** The package is Mozilla's own build, and does not declare the libraries that it loads. */
    private static Path install() {
        String driver = "geckodriver=0.37.1";
        return System.getProperty("os.name").equals("Linux")
                ? CondaForge.install(Cache.ofUser(), "firefox", "157.0", driver, "gtk3", "alsa-lib")
                : CondaForge.install(Cache.ofUser(), "firefox", "157.0", driver);
    }
}
