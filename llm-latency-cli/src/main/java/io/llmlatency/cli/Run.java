package io.llmlatency.cli;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallListener;
import io.llmlatency.cli.io.OutputFile;
import io.llmlatency.cli.io.UserError;
import io.llmlatency.cli.load.Driver;
import io.llmlatency.cli.load.JvmWarmUp;
import io.llmlatency.cli.load.Progress;
import io.llmlatency.cli.load.Sender;
import io.llmlatency.cli.workload.Plan;
import io.llmlatency.floor.Floors;
import io.llmlatency.floor.ServerMetrics;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.log.CallLog;
import io.llmlatency.otel.OtelListener;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import okhttp3.OkHttpClient;
import org.jspecify.annotations.Nullable;

/** Carries out a plan, and reports on it even if it is interrupted. */
final class Run {
  private final Terminal terminal;
  private final Reporter reporter;
  private final Duration callTimeout;
  private final @Nullable Path log;
  private final List<ServerMetrics> serverMetrics;

  /** What a command adds to a run that was not cut short, before the report. */
  @FunctionalInterface
  interface BeforeReport {
    void print(Floors learned) throws IOException, InterruptedException;
  }

  Run(
      Terminal terminal,
      Reporter reporter,
      Duration callTimeout,
      @Nullable Path log,
      List<ServerMetrics> serverMetrics) {
    this.serverMetrics = serverMetrics;
    this.terminal = terminal;
    this.reporter = reporter;
    this.callTimeout = callTimeout;
    this.log = log;
  }

  /**
   * Returns the exit status.
   *
   * @param listener also gets the measured calls
   * @param beforeReport runs when they are over, before the report is printed
   */
  int execute(Plan plan, CallListener listener, BeforeReport beforeReport)
      throws IOException, InterruptedException {
    OkHttpClient client = Sender.client(callTimeout);
    Driver driver =
        new Driver(new Progress(terminal.status(), plan.calls()), plan.refusalsToStop());
    try (Interrupts unused = new Interrupts(driver::interrupt);
        OpenTelemetrySdk sdk = Telemetry.start(terminal.environment());
        CallLog callLog = openLog()) {
      LlmLatency.Builder library =
          reporter.analysis.library().listener(reporter::add).listener(listener);
      serverMetrics.forEach(library::serverMetrics);
      LlmLatency.Builder throwaway = reporter.throwawayLibrary();
      if (sdk != null) {
        reporter.analysis.exportRules(sdk);
        library.listener(OtelListener.create(sdk));
        throwaway.listener(OtelListener.create(OpenTelemetrySdk.builder().build()));
      }
      if (callLog != null) {
        library.listener(callLog);
      }
      JvmWarmUp.run(throwaway, client, plan.usesTls());
      int status = report(driver, send(plan, driver, library, client), beforeReport);
      if (callLog != null && callLog.droppedCount() > 0) {
        String lost = Formats.count(callLog.droppedCount(), "call");
        throw new UserError(log + " lacks " + lost + " that could not be written");
      }
      return status;
    } finally {
      client.connectionPool().evictAll();
    }
  }

  /** Returns the floors that were learned. */
  private Floors send(Plan plan, Driver driver, LlmLatency.Builder library, OkHttpClient client)
      throws InterruptedException {
    try (driver;
        Sender warmUp = new Sender(reporter.analysis.warmUpLibrary(), client);
        Sender measured = new Sender(library, client)) {
      for (Plan.Turn turn : plan.turns()) {
        driver.run(turn, turn.isMeasured() ? measured : warmUp);
      }
      return measured.latency().floors();
    }
  }

  private int report(Driver driver, Floors floors, BeforeReport beforeReport)
      throws IOException, InterruptedException {
    Optional<String> refusal = driver.refusal();
    if (refusal.isPresent()) {
      reporter.writeFiles(floors);
      terminal.tell(refusal.get());
      return Terminal.FAILED;
    } else if (driver.isStopped()) {
      terminal.tell("interrupted; the report is on the calls so far");
    } else {
      beforeReport.print(floors);
    }
    return reporter.finish(floors);
  }

  /** A log is added to, never replaced: the calls in it cannot be made again. */
  private @Nullable CallLog openLog() {
    if (log == null) {
      return null;
    }
    OutputFile.requireWritable(log);
    try {
      if (Files.isRegularFile(log) && Files.size(log) > 0) {
        terminal.tell("adding to what is already in " + log);
      }
      return CallLog.open(log);
    } catch (IOException e) {
      throw UserError.cannot("write", log, e);
    }
  }
}
