/**
 * Finds the {@code @Locked} methods, checks them at start-up, and runs them under their locks. It
 * uses {@code async} and {@code transaction}. Not API: any release may change it.
 */
@NullMarked
package io.github.batonlock.spring.internal.advice;

import org.jspecify.annotations.NullMarked;
