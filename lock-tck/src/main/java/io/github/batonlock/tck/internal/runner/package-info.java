/**
 * Runs the check of a rule: threads, clients, retries, hang detection, seeds and reports. Not API:
 * any release may change it.
 */
@NullMarked
package io.github.batonlock.tck.internal.runner;

import org.jspecify.annotations.NullMarked;
