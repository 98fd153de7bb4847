/**
 * The chaos run. {@link io.github.batonlock.chaos.Run} inflicts faults on workers and on Redis,
 * everyone writes a journal, and {@link io.github.batonlock.chaos.Checker} judges those afterwards.
 */
@NullMarked
package io.github.batonlock.chaos;

import org.jspecify.annotations.NullMarked;
