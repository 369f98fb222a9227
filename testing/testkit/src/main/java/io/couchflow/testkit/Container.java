// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.AbstractWaitStrategy;
import org.testcontainers.utility.DockerImageName;

/** A server in Docker, with one port published on loopback. */
final class Container implements Server {
    // Testcontainers logs an error when it finds no engine, so it is asked only when one is likely.
    private static final boolean ENGINE_AVAILABLE = (System.getenv("DOCKER_HOST") != null || clientFindsEngine())
            && DockerClientFactory.instance().isDockerAvailable();

    private final GenericContainer<?> container;

    Container(String image, int containerPort, int hostPort, Consumer<GenericContainer<?>> configure) {
        PortBinding binding =
                new PortBinding(Ports.Binding.bindIpAndPort(Loopback.HOST, hostPort), ExposedPort.tcp(containerPort));
        container = new GenericContainer<>(DockerImageName.parse(image));
        container.addExposedPort(containerPort);
        container.withCreateContainerCmdModifier(
                create -> Objects.requireNonNull(create.getHostConfig()).withPortBindings(binding));
        container.setWaitStrategy(new AbstractWaitStrategy() {
            @Override
            protected void waitUntilReady() {
                // The sandbox waits, in the same way as for a child process.
            }
        });
        configure.accept(container);
        container.start();
    }

    static boolean engineAvailable() {
        return ENGINE_AVAILABLE;
    }

    @Override
    public boolean isAlive() {
        return container.isRunning();
    }

    @Override
    public String log() {
        return container.getLogs();
    }

    @Override
    public void stop() {
        container.stop();
    }

    @Override
    public void setFrozen(boolean frozen) {
        String id = container.getContainerId();
        if (frozen) {
            container.getDockerClient().pauseContainerCmd(id).exec();
        } else {
            container.getDockerClient().unpauseContainerCmd(id).exec();
        }
    }

    @Override
    public void suspend() {
        container.getDockerClient().stopContainerCmd(container.getContainerId()).exec();
    }

    @Override
    public Server resume() {
        container
                .getDockerClient()
                .startContainerCmd(container.getContainerId())
                .exec();
        return this;
    }

    private static boolean clientFindsEngine() {
        try {
            Process client = new ProcessBuilder("docker", "version")
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.DISCARD)
                    .start();
            boolean found = client.waitFor(10, TimeUnit.SECONDS) && client.exitValue() == 0;
            client.destroyForcibly();
            return found;
        } catch (IOException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
