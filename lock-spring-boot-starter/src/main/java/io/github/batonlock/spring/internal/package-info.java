/**
 * What the packages below share: a locked call with its locks and its kind of result, the locks
 * that a thread holds, durations in settings, and which optional libraries are present. It uses
 * none of those packages. Not API: any release may change it.
 */
@NullMarked
package io.github.batonlock.spring.internal;

import org.jspecify.annotations.NullMarked;
