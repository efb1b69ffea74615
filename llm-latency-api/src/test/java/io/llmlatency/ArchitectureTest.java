package io.llmlatency;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the sources to the dependency rules in {@code docs/architecture.md}. */
class ArchitectureTest {
  private static final Path ROOT = Path.of("..");
  private static final Path LIBRARY = Path.of("src/main/java/io/llmlatency");

  /** Any other package holds a rule, or presents the results of rules. */
  private static final String CORE = "(call|http|wire|floor|log|internal)";

  @Test
  void theCoreKnowsNoRule() throws IOException {
    List<Path> core =
        sources(LIBRARY).stream()
            .filter(file -> !isOutsideTheCore(file) && !file.endsWith("RuleSet.java"))
            .filter(file -> !file.endsWith("package-info.java"))
            .toList();

    assertThat(references(core, "internal\\.(report|metrics)|(?!" + CORE + "\\.)[a-z]+"))
        .containsExactly("LlmLatency.java: io.llmlatency.report.Snapshot");
  }

  @Test
  void rulesReachCallsOnlyThroughTheListenerContext() throws IOException {
    List<Path> rules =
        sources(LIBRARY).stream().filter(ArchitectureTest::isOutsideTheCore).toList();

    assertThat(references(rules, "internal\\.recording")).isEmpty();
  }

  @Test
  void otherLibrariesUseOnlyTheInternalPackagesThatAreExportedToThem() throws IOException {
    List<Path> others =
        sources(ROOT).stream()
            .filter(file -> !file.startsWith(ROOT.resolve("llm-latency-api")))
            .filter(file -> !file.startsWith(ROOT.resolve("llm-latency-cli")))
            .toList();

    assertThat(references(others, "internal(?!\\.(metrics|text)\\.)")).isEmpty();
  }

  private static boolean isOutsideTheCore(Path file) {
    Path name = LIBRARY.relativize(file);
    return name.startsWith("internal/report")
        || name.startsWith("internal/metrics")
        || (name.getNameCount() > 1 && !name.getName(0).toString().matches(CORE));
  }

  private static List<Path> sources(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(".java")).toList();
    }
  }

  /** Lists each use of a class in the packages that match, whether imported or written in full. */
  private static List<String> references(List<Path> files, String packages) throws IOException {
    assertThat(files).isNotEmpty();
    Pattern name = Pattern.compile("io\\.llmlatency\\.(" + packages + ")\\.[\\w.]+");
    List<String> found = new ArrayList<>();
    for (Path file : files) {
      name.matcher(Files.readString(file))
          .results()
          .forEach(match -> found.add(file.getFileName() + ": " + match.group()));
    }
    return found;
  }
}
