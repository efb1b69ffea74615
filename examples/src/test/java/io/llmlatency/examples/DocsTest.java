package io.llmlatency.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DocsTest {
  private static final Path ROOT = Path.of("..");
  private static final Path README = ROOT.resolve("README.md");
  private static final String LINK = "]\\(([^):]+)\\)";

  @Test
  void theReadmesCodeIsCompiled() throws IOException {
    String compiled =
        Files.readString(Path.of("src/main/java/io/llmlatency/examples/QuickStart.java"));

    assertThat(matches("(?s)```java\n(.*?)```", README))
        .isNotEmpty()
        .allSatisfy(snippet -> assertThat(compiled).containsIgnoringWhitespaces(snippet));
  }

  @Test
  void theReadmeListsEveryPage() throws IOException {
    assertThat(matches(LINK, README).stream().map(ROOT::resolve)).containsAll(docs());
  }

  @Test
  void everyLinkLeadsToAFileAndToItsHeading() throws IOException {
    for (Path page : Stream.concat(Stream.of(README), docs().stream()).toList()) {
      for (String link : matches(LINK, page)) {
        String[] parts = link.split("#", -1);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);

        assertThat(target).as("%s in %s", link, page).exists();
        if (parts.length > 1) {
          assertThat(anchors(target)).as("%s in %s", link, page).contains(parts[1]);
        }
      }
    }
  }

  private static List<Path> docs() throws IOException {
    try (Stream<Path> files = Files.list(ROOT.resolve("docs"))) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  /** Returns the anchors that GitHub makes of a page's headings. */
  private static List<String> anchors(Path page) throws IOException {
    return matches("(?m)^#+ (.*)", page).stream()
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static List<String> matches(String pattern, Path file) throws IOException {
    return Pattern.compile(pattern)
        .matcher(Files.readString(file))
        .results()
        .map(match -> match.group(1))
        .toList();
  }
}
