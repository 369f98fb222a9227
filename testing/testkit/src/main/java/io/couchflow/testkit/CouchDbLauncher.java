// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.SelinuxContext;

/** Configures CouchDB in a sandbox, and starts it there any number of times. */
final class CouchDbLauncher {
    private static final String IMAGE = "couchdb:3.5.2";
    private static final int CONTAINER_PORT = 5984;
    private static final String MOUNT = "/sandbox";

    // The image's own entry point would hand the data to its user, out of reach of tests and of the clean-up.
    private static final String RUN_AS_OWNER_OF_MOUNT =
            "exec setpriv --reuid=$(stat -c %u $HOME) --regid=$(stat -c %g $HOME) --clear-groups"
                    + " /opt/couchdb/bin/couchdb";

    private final ServerFolder sandbox;
    private final int port;
    private final boolean docker;

    /** {@code role} holds the lines of vm.args that differ between a single node and a member of a cluster. */
    CouchDbLauncher(ServerFolder sandbox, int port, boolean docker, String role, String username, String password) {
        this.sandbox = sandbox;
        this.port = port;
        this.docker = docker;
        String data = docker ? MOUNT + "/data" : dataFolder().toString();
        // With the default compression, snappy, conda-forge's build corrupts documents that repeat a short pattern.
        // No database is compacted in the background, which would fall into a benchmark's timings.
        sandbox.write("local.ini", """
                [couchdb]
                file_compression = none
                database_dir = %s
                view_index_dir = %s
                [chttpd]
                bind_address = %s
                port = %d
                [smoosh]
                db_channels = upgrade_dbs
                [log]
                level = warning
                [admins]
                %s = %s
                """.formatted(
                data, data, docker ? "0.0.0.0" : Loopback.HOST, docker ? CONTAINER_PORT : port, username, password));
        sandbox.write("vm.args", role + """
                -start_epmd false
                -kernel error_logger silent
                -sasl sasl_error_logger false
                +SDio 16
                +Bd -noinput
                """);
    }

    Path dataFolder() {
        return sandbox.folder().resolve("data");
    }

    /** Sets the ini sections that the next launch adds to the common ones. */
    void configure(String sections) {
        sandbox.write("role.ini", sections);
    }

    void launch() {
        if (docker) {
            sandbox.start(this::container);
        } else {
            ProcessBuilder command = new ProcessBuilder(CouchDbRelease.startScript());
            command.environment().putAll(environment(sandbox.folder().toString()));
            sandbox.start(command, Duration.ZERO);
        }
    }

    private Server container() {
        return new Container(IMAGE, CONTAINER_PORT, port, container -> {
            container.addFileSystemBind(sandbox.folder().toString(), MOUNT, BindMode.READ_WRITE, SelinuxContext.SHARED);
            container.withEnv(environment(MOUNT));
            container.withCreateContainerCmdModifier(create -> create.withEntrypoint("tini", "--"));
            container.setCommand("sh", "-c", RUN_AS_OWNER_OF_MOUNT);
        });
    }

    // The start script changes to CouchDB's own folder, which is where etc/ is.
    private static Map<String, String> environment(String folder) {
        return Map.of(
                "HOME", folder,
                "COUCHDB_INI_FILES", "etc/default.ini " + folder + "/role.ini " + folder + "/local.ini",
                "COUCHDB_ARGS_FILE", folder + "/vm.args");
    }
}
