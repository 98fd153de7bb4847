/** The clock, alarms and threads. Not API: any release may change it. */
@NullMarked
package io.github.batonlock.internal.time;

import org.jspecify.annotations.NullMarked;
