/** The provider, its URLs and its own pool. Not API: any release may change it. */
@NullMarked
package io.github.batonlock.jdbc.internal;

import org.jspecify.annotations.NullMarked;
