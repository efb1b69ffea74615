package io.llmlatency.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.llmlatency.cli.io.StatusLine;
import io.llmlatency.cli.io.UserError;
import io.llmlatency.objective.Objective;
import io.llmlatency.timeout.Hop;
import java.io.PrintWriter;
import java.time.Duration;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.OverwrittenOptionException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point of {@code llm-latency}. */
@Command(
    name = "llm-latency",
    description = "Shows where an LLM call's time goes: network, queue, prefill, decode.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    exitCodeOnExecutionException = Main.INTERNAL_ERROR,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:success",
      "1:an objective was missed or had no calls, every call failed, or --fail-if-slower applies",
      "2:wrong usage, or a file that cannot be read or written",
      "70:a fault in the program",
      "130:interrupted"
    },
    scope = ScopeType.INHERIT)
public final class Main {
  /** A fault in this program must not pass for a missed objective. */
  static final int INTERNAL_ERROR = 70;

  private Main() {}

  public static void main(String[] args) {
    boolean onTerminal = StatusLine.errIsTerminal();
    System.setProperty(
        "java.util.logging.SimpleFormatter.format",
        (onTerminal ? StatusLine.ERASE : "") + "llm-latency: %5$s%6$s%n");
    PrintWriter out = new PrintWriter(System.out, /* autoFlush= */ true, UTF_8);
    PrintWriter err = new PrintWriter(System.err, /* autoFlush= */ true, UTF_8);
    StatusLine status = new StatusLine(err, onTerminal);
    boolean coloured = CommandLine.Help.Ansi.AUTO.enabled();
    System.exit(run(new Terminal(out, err, status, System.getenv(), coloured), args));
  }

  /** Runs a command, and returns its exit status. */
  static int run(Terminal terminal, String... args) {
    int status = execute(terminal, args);
    if (terminal.out().checkError()) {
      terminal.tell("cannot write to standard output");
      return Terminal.USAGE;
    }
    return status;
  }

  private static int execute(Terminal terminal, String... args) {
    return new CommandLine(new Main())
        .addSubcommand(new DemoCommand(terminal))
        .addSubcommand(new ProbeCommand(terminal))
        .addSubcommand(new ReportCommand(terminal))
        .setOut(terminal.out())
        .setErr(terminal.err())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Duration.class, Ranges::time)
        .registerConverter(Objective.class, Objective::parse)
        .registerConverter(Hop.class, Hop::parse)
        // Some models' names begin with "@".
        .setExpandAtFiles(false)
        .setParameterExceptionHandler((wrong, all) -> explain(wrong, all, terminal))
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> {
              terminal.status().clear();
              if (!(failure instanceof UserError)) {
                throw failure;
              }
              terminal.tell(String.valueOf(failure.getMessage()));
              return Terminal.USAGE;
            })
        .execute(args);
  }

  private static int explain(ParameterException wrong, String[] args, Terminal terminal) {
    CommandLine command = wrong.getCommandLine();
    if (args.length == 0) {
      command.usage(terminal.err());
      return Terminal.USAGE;
    } else if (wrong.getCause() instanceof IllegalArgumentException value
        && wrong.getArgSpec() instanceof OptionSpec option) {
      terminal.tell(option.longestName() + ": " + value.getMessage());
      return Terminal.USAGE;
    }
    if (wrong instanceof UnmatchedArgumentException unmatched && command.getParent() != null) {
      // An unknown option's value, or a part of an unquoted header, may be a key: do not print it.
      String first = unmatched.getUnmatched().stream().findFirst().orElse("");
      terminal.tell(
          unmatched.isUnknownOption()
              ? "unknown option " + first.replaceFirst("=.*", "")
              : "an argument belongs to no option; is a quote missing?");
    } else if (wrong instanceof OverwrittenOptionException repeated
        && repeated.getOverwritten() instanceof OptionSpec option) {
      terminal.tell(option.longestName() + " was given twice; give it once");
    } else {
      terminal.tell(String.valueOf(wrong.getMessage()));
    }
    UnmatchedArgumentException.printSuggestions(wrong, terminal.err());
    terminal.err().println("Try '" + command.getCommandSpec().qualifiedName() + " --help'.");
    return Terminal.USAGE;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"llm-latency " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
