package io.llmlatency.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Holds each published module to its listing in {@code api.txt}, so that a change to the public API
 * shows in review. After a change that is meant, run this with {@code -Dapi.update}.
 */
class PublicApiTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "api",
        "otel",
        "micrometer",
        "okhttp",
        "jdk",
        "anthropic",
        "aws",
        "spring",
        "spring-boot-starter"
      })
  void isAsListed(String name) throws IOException {
    Path module = Path.of("..", "llm-latency-" + name);
    Path listing = module.resolve("api.txt");
    List<String> actual = publicTypes(module.resolve("target/classes"));
    if (System.getProperty("api.update") != null) {
      Files.write(listing, actual);
    }

    assertThat(listing).hasContent(String.join("\n", actual));
    assertThat(actual).isNotEmpty().noneMatch(line -> line.contains(".internal."));
  }

  private static List<String> publicTypes(Path classes) throws IOException {
    List<String> arguments =
        new ArrayList<>(List.of("-protected", "-constants", "-cp", classes.toString()));
    try (Stream<Path> files = Files.walk(classes)) {
      files
          .map(file -> classes.relativize(file).toString().replace(File.separatorChar, '.'))
          .filter(
              name ->
                  name.startsWith("io.") && name.endsWith(".class") && !name.contains(".internal."))
          .map(name -> name.substring(0, name.length() - ".class".length()))
          .sorted()
          .forEach(arguments::add);
    }
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    ToolProvider javap = ToolProvider.findFirst("javap").orElseThrow();
    assertThat(javap.run(out, out, arguments.toArray(String[]::new))).isZero();
    return Pattern.compile("Compiled from .*\\R")
        .splitAsStream(text.toString())
        .filter(type -> type.startsWith("public "))
        .flatMap(PublicApiTest::declarations)
        .toList();
  }

  /** The type's own line, and then its members in an order that no compiler affects. */
  private static Stream<String> declarations(String type) {
    List<String> lines =
        type.lines()
            .filter(line -> !line.equals("}"))
            .map(line -> line.replaceAll("\\bjava\\.(lang|util|time)\\.(?=[A-Z])|( \\{|;)$", ""))
            .toList();
    return Stream.concat(lines.stream().limit(1), lines.stream().skip(1).sorted());
  }
}
