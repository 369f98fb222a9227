// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import org.junit.jupiter.api.Test;

class SourceTest {
    @Test
    void hasNoDefaultMethodThatAWrapperCouldForgetToForward() {
        assertThat(Source.class.getMethods()).noneMatch(Method::isDefault);
    }
}
