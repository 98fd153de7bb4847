/** The scenarios that check each rule. Not API: any release may change it. */
@NullMarked
package io.github.batonlock.tck.internal.rules;

import org.jspecify.annotations.NullMarked;
