/**
 * Keeps locks until transactions end, and stops a commit when a lease is lost. Call it only if
 * spring-tx is present. Not API: any release may change it.
 */
@NullMarked
package io.github.batonlock.spring.internal.transaction;

import org.jspecify.annotations.NullMarked;
