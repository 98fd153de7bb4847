package io.github.batonlock.spring.internal.store;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.Environment;

/**
 * Reads a setting, and refuses it if a placeholder in it has no value. Boot would keep the
 * placeholder as text, and a node with that text in its prefix would exclude no other.
 */
final class Placeholders {
  /** A placeholder of Spring's. The group is its name. */
  static final Pattern OF_SPRING = Pattern.compile("\\$\\{([^${}:]+)}?");

  /** Kubernetes leaves this in a variable's value if the variable that it names is unset. */
  private static final Pattern OF_KUBERNETES = Pattern.compile("\\$\\([A-Z][A-Z0-9_]*\\)");

  private static final Pattern PASSWORD = Pattern.compile("(?i)password");
  private static final Pattern SECRET_OPTION =
      Pattern.compile("(?i)[?&;][\\w.-]*(password|pwd|secret)[\\w.-]*=");

  private Placeholders() {}

  /** The stripped value, or null if the setting is absent. */
  static @Nullable String resolve(Environment environment, String setting) {
    Binder unresolved = new Binder(ConfigurationPropertySources.get(environment));
    String typed = unresolved.bind(setting, String.class).orElse(null);
    if (typed == null) {
      return null;
    }
    String value;
    try {
      value = environment.resolveRequiredPlaceholders(typed);
    } catch (IllegalArgumentException e) {
      // Spring's message has the whole value, so it is not passed on as the cause.
      throw refusal(setting, resolveWhatExists(environment, typed), OF_SPRING);
    }
    // In a URL's credentials, $(X) is an ordinary part of a password.
    if (OF_KUBERNETES.matcher(withoutSecrets(value)).find()) {
      throw refusal(setting, value, OF_KUBERNETES);
    }
    return value.strip();
  }

  private static String resolveWhatExists(Environment environment, String typed) {
    try {
      return environment.resolvePlaceholders(typed);
    } catch (IllegalArgumentException circular) {
      return "";
    }
  }

  private static IllegalArgumentException refusal(String setting, String value, Pattern syntax) {
    Matcher placeholder = syntax.matcher(withoutSecrets(value));
    boolean named = placeholder.find();
    return new IllegalArgumentException(
        "%s has %s, which has no value on this node. Define it, or give it a default as in ${NAME:default}."
                .formatted(
                    setting, named ? "the placeholder " + placeholder.group() : "a placeholder")
            + (named || !isUrl(value) ? "" : " If it is part of a password, write $ as %24."));
  }

  private static boolean isUrl(String value) {
    return value.contains("://");
  }

  /** Of a URL, the part after the credentials and before any password option. */
  private static String withoutSecrets(String value) {
    if (!isUrl(value)) {
      return value;
    }
    String head = SECRET_OPTION.split(value, 2)[0]; // First, since its value may have an @.
    return PASSWORD.split(head.substring(head.lastIndexOf('@') + 1), 2)[0];
  }
}
