package io.github.batonlock.spring.internal.advice;

import static java.util.stream.Collectors.joining;

import io.github.batonlock.spring.Locked;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeConverter;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.CollectionUtils;
import org.springframework.util.ObjectUtils;
import org.springframework.util.StringUtils;

/**
 * A {@link Locked#key} or {@link Locked#eachKey}. It is parsed and checked once. Arguments are only
 * ever values in it, and are never parsed as expressions.
 */
final class KeyExpression {
  private static final SpelExpressionParser PARSER = new SpelExpressionParser();

  private final String attribute;
  private final SpelExpression expression;
  private final Method method;
  private final ConfigurableBeanFactory beans;
  private final StandardEvaluationContext shared = new StandardEvaluationContext();
  private final Map<String, Integer> positions = new HashMap<>();

  /** {@code method} must be the one with the annotation, since the key uses its argument names. */
  KeyExpression(String attribute, String text, Method method, ConfigurableBeanFactory beans) {
    this.attribute = attribute;
    this.method = method;
    this.beans = beans;
    shared.setBeanResolver(new BeanFactoryResolver(beans));
    shared.setTypeLocator(new StandardTypeLocator(beans.getBeanClassLoader()));
    shared.setTypeConverter(new CheckedConverter());
    Parameter[] parameters = method.getParameters();
    for (int i = 0; i < parameters.length; i++) {
      positions.putIfAbsent("p" + i, i);
      positions.putIfAbsent("a" + i, i);
      if (parameters[i].isNamePresent()) {
        positions.put(parameters[i].getName(), i);
      }
    }
    try {
      expression = PARSER.parseRaw(text);
      check(expression.getAST(), false);
    } catch (ExpressionException e) {
      throw new IllegalArgumentException(
          "its " + attribute + ", " + text + ", is not valid SpEL. " + e.getSimpleMessage(), e);
    }
  }

  String evaluate(Object[] arguments) {
    return key(value(arguments), expression.getAST() instanceof InlineList, arguments);
  }

  /** The key of each element, as {@link #evaluate} would give it. */
  List<String> evaluateEach(Object[] arguments) {
    Object value = ObjectUtils.unwrapOptional(value(arguments));
    if (value == null) {
      throw refusal("is null.", null);
    }
    Object all = value.getClass().isArray() ? CollectionUtils.arrayToList(value) : value;
    if (!(all instanceof Collection<?> elements)) {
      throw refusal(
          "is a "
              + value.getClass().getName()
              + ", and not a collection or an array. For one lock, use key.",
          null);
    }
    if (elements.isEmpty()) {
      throw refusal("is empty, so the call would hold no lock.", null);
    }
    List<String> keys = new ArrayList<>();
    for (Object element : elements) {
      keys.add(key(element, isWrittenAsList(keys.size()), arguments));
    }
    return keys;
  }

  /**
   * Whether the expression itself writes that element in braces. A list that comes from the data is
   * no key of several parts: joined to one name, it would guard none of its elements.
   */
  private boolean isWrittenAsList(int element) {
    SpelNode node = expression.getAST();
    if (node instanceof InlineList) {
      return node.getChild(element) instanceof InlineList;
    }
    return node instanceof CompoundExpression
        && node.getChild(node.getChildCount() - 1) instanceof Projection projection
        && projection.getChild(0) instanceof InlineList;
  }

  private @Nullable Object value(Object[] arguments) {
    StandardEvaluationContext context = new StandardEvaluationContext();
    shared.applyDelegatesTo(context);
    positions.forEach((name, position) -> context.setVariable(name, arguments[position]));
    try {
      return expression.getValue(context);
    } catch (ExpressionException e) {
      throw refusal("could not be evaluated. " + e.getSimpleMessage(), e);
    }
  }

  private String key(@Nullable Object value, boolean mayHaveParts, Object[] arguments) {
    return mayHaveParts && value instanceof List<?> parts
        ? parts.stream().map(part -> text(part, arguments)).collect(joining(":"))
        : text(value, arguments);
  }

  private String text(@Nullable Object part, Object[] arguments) {
    Object value = ObjectUtils.unwrapOptional(part);
    if (value == null) {
      throw badKey("is null.");
    }
    if (value instanceof Collection || value instanceof Map || value.getClass().isArray()) {
      throw badKey(
          "is a collection. Pick a single value, or give the collection itself to eachKey.");
    }
    String text = value instanceof Enum<?> constant ? constant.name() : value.toString();
    if (text.isBlank()) {
      throw badKey("is blank.");
    }
    // Object.toString() differs between instances and nodes, so each would lock another name.
    if (text.equals(value.getClass().getName() + "@" + Integer.toHexString(value.hashCode()))) {
      throw badKey("is a " + value.getClass().getName() + ", which has no toString(). Use its id.");
    }
    // A string may have been built from any argument, as by #tenant + ':' + #order.
    requireStable(text, value instanceof String ? arguments : new Object[] {value});
    return text;
  }

  private void requireStable(String text, Object[] sources) {
    String problem = UnstableText.find(text, sources);
    if (problem != null) {
      throw badKey(problem);
    }
  }

  private IllegalArgumentException badKey(String problem) {
    return refusal(attribute.equals("key") ? problem : "gives a key that " + problem, null);
  }

  private IllegalArgumentException misuse(String problem) {
    return new IllegalArgumentException("its " + attribute + " uses " + problem);
  }

  private IllegalArgumentException refusal(String problem, @Nullable Throwable cause) {
    return new IllegalArgumentException(
        "The %s %s of @Locked method %s %s"
            .formatted(
                attribute,
                expression.getExpressionString(),
                LockedMethod.describe(method),
                problem),
        cause);
  }

  /**
   * Refuses names that do not exist. SpEL reads an unknown variable as null, so a typing mistake
   * would otherwise show only at the first call. {@code hasSubject} is true where there is an
   * object to look members up on, such as after a dot.
   */
  private void check(SpelNode node, boolean hasSubject) {
    String text = node.toStringAST();
    if (node instanceof VariableReference || node instanceof FunctionReference) {
      if (!positions.containsKey(text.substring(1)) && !(hasSubject && text.equals("#this"))) {
        throw misuse(text + ", " + notAnArgument());
      }
    } else if (node instanceof PropertyOrFieldReference || node instanceof MethodReference) {
      if (!hasSubject) {
        throw misuse(text + ", which is nothing. Write #argument or 'text'.");
      }
    } else if (node instanceof TypeReference) {
      PARSER.parseRaw(text).getValue(shared);
    } else if (node instanceof BeanReference bean && !beans.containsBean(bean.getName())) {
      throw misuse(text + ", and there is no such bean.");
    }
    boolean chain = node instanceof CompoundExpression;
    boolean loop = node instanceof Selection || node instanceof Projection;
    for (int i = 0; i < node.getChildCount(); i++) {
      check(node.getChild(i), hasSubject || loop || (chain && i > 0));
    }
    if (chain && node.getChild(0) instanceof VariableReference variable) {
      checkMember(variable, node.getChild(1));
    }
  }

  private void checkMember(VariableReference variable, SpelNode step) {
    Integer position = positions.get(variable.toStringAST().substring(1));
    Class<?> type = position == null ? Object.class : method.getParameterTypes()[position];
    if (type == Object.class || Modifier.isAbstract(type.getModifiers())) {
      return; // The argument's actual class may have the member.
    }
    String name;
    if (step instanceof PropertyOrFieldReference property) {
      name = property.getName();
    } else if (step instanceof MethodReference call) {
      name = call.getName();
    } else {
      return;
    }
    String suffix = StringUtils.capitalize(name);
    Set<String> spellings = Set.of(name, "get" + suffix, "is" + suffix);
    if (Stream.concat(Arrays.stream(type.getMethods()), Arrays.stream(type.getFields()))
        .noneMatch(member -> spellings.stream().anyMatch(member.getName()::equalsIgnoreCase))) {
      throw misuse("'" + name + "', which is no public member of " + type.getName() + ".");
    }
  }

  private String notAnArgument() {
    Parameter[] parameters = method.getParameters();
    if (parameters.length == 0) {
      return "but the method has no arguments.";
    }
    return parameters[0].isNamePresent()
        ? Arrays.stream(parameters)
            .map(parameter -> "#" + parameter.getName())
            .collect(joining(", ", "but the arguments are ", "."))
        : "but the arguments have no names. Compile with -parameters, or write #p0 for the first.";
  }

  /** SpEL's {@code +} joins a collection without brackets, after which its text shows no set. */
  private final class CheckedConverter extends StandardTypeConverter {
    @Override
    public @Nullable Object convertValue(
        @Nullable Object value, @Nullable TypeDescriptor source, TypeDescriptor target) {
      if (value instanceof Collection && target.getType() == String.class) {
        requireStable(value.toString(), new Object[] {value});
      }
      return super.convertValue(value, source, target);
    }
  }
}
