package io.llmlatency.internal.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A path that names its model, and ends with the method that is called on it. */
final class ModelPath {
  /** Part of every path that matches, and much quicker to look for. */
  private final String requiredText;

  private final Pattern pattern;

  private ModelPath(String requiredText, String pattern) {
    this.requiredText = requiredText;
    this.pattern = Pattern.compile(pattern);
  }

  /** Matches {@code …/model/ID/method}. An ID that is an ARN may hold slashes. */
  static ModelPath bedrock(String methods) {
    return new ModelPath("/model/", "^(?>.*?/model/)(.+)/(?:" + methods + ")$");
  }

  /** Matches {@code …/parent/ID:method}. */
  static ModelPath google(String parent, String methods) {
    return new ModelPath(parent, parent + "/([^/]+)(?::|%3[Aa])(?:" + methods + ")$");
  }

  /** Matches {@code …/deployments/NAME/…}. */
  static ModelPath azure() {
    return new ModelPath("/deployments/", "/deployments/([^/]+)/");
  }

  boolean matches(String path) {
    return path.contains(requiredText) && pattern.matcher(path).find();
  }

  @Nullable String model(String path) {
    Matcher matcher = path.contains(requiredText) ? pattern.matcher(path) : null;
    if (matcher == null || !matcher.find()) {
      return null;
    }
    try {
      return URLDecoder.decode(matcher.group(1).replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException strayPercentSign) {
      return matcher.group(1);
    }
  }
}
