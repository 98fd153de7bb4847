package io.github.batonlock.spi;

/**
 * A backend, found by {@link java.util.ServiceLoader}.
 *
 * <p>Every provider in sight is instantiated during discovery, so the constructor should do
 * nothing.
 */
public interface LockProvider {
  /** The short name that picks this provider among several. Letter case is ignored. */
  String name();

  /**
   * Whether this provider serves the URL, which arrives stripped and with its scheme in lower case.
   * Judge by the scheme alone, so that {@link #open} can explain what is wrong with the rest.
   */
  boolean supports(String url);

  /**
   * Opens a store. It should throw {@link IllegalArgumentException} for a malformed URL and {@link
   * io.github.batonlock.LockStoreException} for refused credentials, but only warn about a server
   * that is unreachable for now.
   */
  LockStore open(StoreConfig config);
}
