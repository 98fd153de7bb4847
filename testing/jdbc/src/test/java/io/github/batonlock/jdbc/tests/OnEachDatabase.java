package io.github.batonlock.jdbc.tests;

import io.github.batonlock.servers.SqlProduct;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a test with each {@link SqlProduct} of {@link Servers#products}. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(name = "{0}")
@MethodSource("io.github.batonlock.jdbc.tests.Servers#products")
@interface OnEachDatabase {}
