// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A process whose output is appended to a file, and which is stopped along with its descendants. */
final class ChildProcess implements Server {
    private final ProcessBuilder command;
    private final Process process;
    private final Path log;
    private final Duration grace;

    /** {@code grace} is the time between SIGTERM and SIGKILL. With zero, only SIGKILL is sent. */
    ChildProcess(ProcessBuilder command, Path log, Duration grace) {
        this.command = command;
        this.log = log;
        this.grace = grace;
        try {
            process = command.redirectErrorStream(true)
                    .redirectOutput(Redirect.appendTo(log.toFile()))
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    boolean succeedsWithin(Duration timeout) {
        return endsWithin(timeout) && process.exitValue() == 0;
    }

    long pid() {
        return process.pid();
    }

    @Override
    public boolean isAlive() {
        return process.isAlive();
    }

    @Override
    public String log() {
        try {
            // Files.readString would refuse a character that is only half written.
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void stop() {
        if (!process.isAlive()) {
            return;
        }
        List<ProcessHandle> family = Stream.concat(Stream.of(process.toHandle()), process.descendants())
                .toList();
        if (!grace.isZero()) {
            family.forEach(ProcessHandle::destroy);
            endsWithin(grace);
        }
        family.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }

    @Override
    public void setFrozen(boolean frozen) {
        ServerFolder.run(
                "signal", folder -> new ProcessBuilder("sh", "-c", "kill -" + (frozen ? "STOP " : "CONT ") + pid()));
    }

    @Override
    public Server resume() {
        return new ChildProcess(command, log, grace);
    }

    private boolean endsWithin(Duration timeout) {
        try {
            return process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
