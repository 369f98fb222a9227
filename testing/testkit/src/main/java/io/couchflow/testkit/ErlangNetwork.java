// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.time.Duration;
import java.util.List;

/** A private Erlang port mapper and cookie, through which nodes find each other on loopback and nothing else. */
final class ErlangNetwork implements AutoCloseable {
    private final ServerFolder sandbox;
    private final int port = Loopback.freePort();
    private final String cookie = UniqueNames.unique("cookie");

    ErlangNetwork(ServerFolder sandbox) {
        this.sandbox = sandbox;
        sandbox.start(command("epmd", "-address", Loopback.HOST), Duration.ZERO);
        sandbox.awaitStart(() -> Loopback.accepts(port));
    }

    /** The lines of vm.args for a member. Without the last, idle schedulers spin and take every core. */
    String arguments(String node) {
        return """
                -name %s
                -setcookie %s
                -epmd_port %d
                -kernel inet_dist_use_interface {127,0,0,1}
                -kernel prevent_overlapping_partitions false
                +sbwt none +sbwtdcpu none +sbwtdio none
                """.formatted(node, cookie, port);
    }

    /** Runs Erlang expressions on a node, and throws if they fail. */
    void evaluate(String node, String expressions) {
        String answer = ServerFolder.run(
                "erl-call",
                call -> command("erl_call", "-name", node, "-c", cookie, "-R", "-e")
                        .redirectInput(
                                call.write("input", expressions + ", done.\n").toFile()));
        if (!answer.strip().equals("{ok, done}")) {
            throw new IllegalStateException(node + " answered " + answer + " to " + expressions);
        }
    }

    @Override
    public void close() {
        sandbox.close();
    }

    private ProcessBuilder command(String program, String... arguments) {
        ProcessBuilder command = new ProcessBuilder(CouchDbRelease.erlangProgram(program));
        command.command().addAll(List.of(arguments));
        command.environment().put("ERL_EPMD_PORT", Integer.toString(port));
        return command;
    }
}
