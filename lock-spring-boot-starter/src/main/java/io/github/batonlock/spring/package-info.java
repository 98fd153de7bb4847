/**
 * Baton for Spring Boot 3.5 and 4: a {@link io.github.batonlock.Locks} bean, {@link
 * io.github.batonlock.spring.Locked}, metrics, tracing, a health indicator and an Actuator
 * endpoint.
 */
@NullMarked
package io.github.batonlock.spring;

import org.jspecify.annotations.NullMarked;
