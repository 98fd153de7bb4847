/**
 * Metrics, observations, the health indicator and the endpoint. It asks {@code advice} for the
 * declared lock names. Not API: any release may change it.
 */
@NullMarked
package io.github.batonlock.spring.internal.actuator;

import org.jspecify.annotations.NullMarked;
