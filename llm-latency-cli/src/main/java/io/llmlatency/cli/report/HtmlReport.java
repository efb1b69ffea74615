package io.llmlatency.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.reflect.ReflectionObjectHandler;
import io.llmlatency.internal.text.Formats;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** A report as one page that needs no network. */
public final class HtmlReport extends DefaultMustacheFactory {
  private static final String FOLDER = "io/llmlatency/cli/report/";
  private static final String ECHARTS =
      "META-INF/resources/webjars/echarts/5.3.1/dist/echarts.common.min.js";
  private static final Pattern BEFORE_UNIT = Pattern.compile("(?<=\\d) (?=(m?s|calls?)\\b)");

  private HtmlReport() {
    super(FOLDER);
    setObjectHandler(new Values());
  }

  public static String of(Report report) {
    Map<String, Object> page = Page.of(report);
    page.put("style", resource(FOLDER + "report.css"));
    page.put("echarts", resource(ECHARTS));
    page.put("script", resource(FOLDER + "report.js"));
    // Only "<" could end the script element. In JSON it occurs only in strings, so escape it.
    page.put("data", JsonReport.tree(report).toString().replace("<", "\\u003c"));
    return new HtmlReport().compile("report.mustache").execute(new StringWriter(), page).toString();
  }

  /** Escapes every value, and keeps each number on one line with its unit. */
  @Override
  public void encode(String value, Writer html) {
    super.encode(BEFORE_UNIT.matcher(Formats.printable(value)).replaceAll("\u00A0"), html);
  }

  private static String resource(String name) {
    try (InputStream in = requireNonNull(HtmlReport.class.getResourceAsStream("/" + name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes a share in percent, as a length in CSS, and a constant as its label. */
  private static final class Values extends ReflectionObjectHandler {
    @Override
    public String stringify(Object value) {
      if (value instanceof Double share) {
        return String.format(Locale.ROOT, "%.2f", share * 100);
      }
      return value instanceof Enum<?> constant ? Formats.label(constant) : value.toString();
    }
  }
}
