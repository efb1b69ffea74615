package io.llmlatency.cli;

import io.llmlatency.cli.io.UserError;
import io.llmlatency.cli.load.Credentials;
import io.llmlatency.cli.workload.BaseUrl;
import io.llmlatency.cli.workload.Plan;
import io.llmlatency.cli.workload.RequestFile;
import io.llmlatency.text.Formats;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Calls an endpoint under a chosen load. */
@Command(
    name = "probe",
    description = "Calls an endpoint, and shows where the time goes.",
    footer = {
      "",
      "Examples:",
      "  llm-latency probe --url http://localhost:8080 --model my-model",
      "  llm-latency probe --url http://localhost:8080 --model my-model \\",
      "      --prompt-tokens 200,2000 --rate 1,2,4,8 --slo 'ttft.p95<1s' --html report.html"
    })
final class ProbeCommand implements Callable<Integer> {
  private static final int MOST_WARM_UP = 1_000_000;
  private static final int SEEDS = 1_000_000_000;

  private final Terminal terminal;

  @Option(
      names = "--url",
      paramLabel = "URL",
      required = true,
      description = "The server, with or without /v1.")
  private String url = "";

  @Option(
      names = "--requests",
      paramLabel = "FILE",
      description = "Send these requests, in OpenAI's batch format, in place of generated ones.")
  private @Nullable Path requests;

  @ArgGroup(exclusive = false, heading = "%nGenerated requests:%n")
  private @Nullable PromptOptions prompts;

  @Mixin private LoadOptions load = new LoadOptions();

  @Option(
      names = "--warmup",
      paramLabel = "N",
      description =
          "The first N calls are not logged, and are reported apart (default: 1, or 0 with --requests).")
  private @Nullable Integer warmUp;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description =
          "Repeat an earlier run's prompts and arrivals. They may then hit the server's cache.")
  private long seed = new Random().nextInt(SEEDS);

  @Option(
      names = "--key-env",
      paramLabel = "NAME",
      description = "The environment variable that holds the API key.")
  private @Nullable String keyVariable;

  @Option(
      names = "--key-header",
      paramLabel = "NAME",
      description = "The header for the key, if not the API's own, such as api-key.")
  private @Nullable String keyHeader;

  @Option(
      names = {"-H", "--header"},
      paramLabel = "HEADER",
      description = "An extra header, as 'Name: value'. Repeatable.")
  private List<String> headers = new ArrayList<>();

  @Option(
      names = "--call-timeout",
      paramLabel = "TIME",
      description = "Give up on a call after this long (default: 5min).")
  private String callTimeout = "5min";

  @Option(names = "--log", paramLabel = "FILE", description = "Add each call to this call log.")
  private @Nullable Path log;

  @Mixin private ReportOptions options = new ReportOptions();

  ProbeCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    BaseUrl base = BaseUrl.parse(url);
    Plan plan = plan(base);
    Run.Target target =
        new Run.Target(
            base,
            Credentials.of(terminal.environment(), keyVariable, keyHeader, headers),
            ReportOptions.time("--call-timeout", callTimeout));
    Reporter reporter =
        options.open(
            terminal, Stream.ofNullable(requests).toList(), log, /* skipsBadLines= */ false);
    terminal.err().println("Sending " + Formats.printable(plan.cost()));
    return new Run(terminal, reporter, target, log).execute(plan, seed, call -> {}, () -> {});
  }

  private Plan plan(BaseUrl base) {
    if (requests == null) {
      return Objects.requireNonNullElseGet(prompts, PromptOptions::new)
          .plan(base, load.loads(), warmUp(1), seed);
    } else if (prompts != null) {
      throw new UserError(
          "--requests is sent as it is, so --model, --calls and the other options for generated requests do not apply");
    }
    return RequestFile.read(requests, base).plan(warmUp(0), load.loads());
  }

  private int warmUp(int fallback) {
    return Ranges.check("--warmup", Objects.requireNonNullElse(warmUp, fallback), 0, MOST_WARM_UP);
  }
}
