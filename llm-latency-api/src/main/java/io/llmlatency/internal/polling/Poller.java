package io.llmlatency.internal.polling;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.llmlatency.call.Evidence;
import io.llmlatency.call.ServerLoad;
import io.llmlatency.floor.ServerMetrics;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads one endpoint's metrics while it has calls, on a thread that ends soon after the last. A
 * call only reads what has been stored, and never waits. Thread-safe.
 */
public final class Poller implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger("io.llmlatency");
  private static final Duration INTERVAL = Duration.ofSeconds(1);
  private static final Duration TIMEOUT = Duration.ofSeconds(2);
  private static final int POLLS_AFTER_LAST_CALL = 5;
  private static final int MAX_BYTES = 4 << 20;

  /** Behind a load balancer, counters that went back will soon do it again. */
  private static final int POLLS_TO_TRUST_AGAIN = 15;

  /** A page that stands still for so many polls during our calls is not that of their server. */
  private static final int MOST_EMPTY_POLLS = 3;

  private final ServerMetrics metrics;
  private final Duration interval;
  private final BooleanSupplier hasCalls;
  private final Set<String> warned = ConcurrentHashMap.newKeySet();
  private final AtomicReference<@Nullable Thread> thread = new AtomicReference<>();
  private volatile LoadHistory history = LoadHistory.EMPTY;
  private volatile int pollsLeft;
  private volatile boolean showsCalls;
  private volatile boolean closed;

  /** Kept between spells of polling. Its threads end only once nothing refers to it. */
  private volatile @Nullable HttpClient client;

  // Only on the polling thread.
  private List<MetricsPage> lastPages = List.of();
  private int distrustedPolls;
  private int emptyPolls;

  /** A reason why a reading is of no use, which holds nothing that the server or the user sent. */
  private static final class BadReading extends RuntimeException {
    BadReading(String reason) {
      super(reason);
    }
  }

  private record Fetch(URI url, ByteArrayOutputStream body, Future<HttpResponse<Void>> response) {}

  public Poller(ServerMetrics metrics, BooleanSupplier hasCalls) {
    this(metrics, hasCalls, INTERVAL);
  }

  Poller(ServerMetrics metrics, BooleanSupplier hasCalls, Duration interval) {
    this.metrics = metrics;
    this.hasCalls = hasCalls;
    this.interval = interval;
  }

  /** Starts to poll, unless that is under way. */
  public void callStarted() {
    pollsLeft = POLLS_AFTER_LAST_CALL;
    if (thread.get() == null && !closed) {
      Thread next = new Thread(null, this::run, "llm-latency-server-metrics", 0, false);
      next.setDaemon(true);
      if (thread.compareAndSet(null, next)) {
        next.start();
      }
    }
  }

  /** Returns the load that a call met, which has just ended. */
  public Optional<ServerLoad> loadDuring(Evidence call) {
    LoadHistory readings = history;
    double now = seconds();
    if (!readings.isCurrentAt(now) || !showsCalls) {
      return Optional.empty();
    }
    Optional<ServerLoad> load =
        readings.during(
            call.timeline().end(),
            now,
            call.request().model().orElse(null),
            call.reply().model().orElse(null));
    if (load.isEmpty()) {
      warn(metrics.urls().get(0), "does not name the model that was called");
    }
    return load;
  }

  @Override
  public void close() {
    closed = true;
    client = null;
    Optional.ofNullable(thread.get()).ifPresent(Thread::interrupt);
  }

  private void run() {
    try {
      HttpClient kept = requireNonNullElseGet(client, Poller::newClient);
      client = kept;
      for (int left = pollsLeft; left > 0 && !closed; left = pollsLeft) {
        pollsLeft = hasCalls.getAsBoolean() ? POLLS_AFTER_LAST_CALL : left - 1;
        long start = System.nanoTime();
        poll(kept, start + TIMEOUT.toNanos());
        NANOSECONDS.sleep(start + interval.toNanos() - System.nanoTime());
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException fault) { // It must not reach the application's uncaught handler.
      warn(metrics.urls().get(0), "cannot be read (" + fault.getClass().getSimpleName() + ")");
    } finally {
      thread.set(null);
      if (closed) {
        client = null;
      }
    }
  }

  /** A client of its own has no cookies, no credentials and no redirects. */
  private static HttpClient newClient() {
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .connectTimeout(TIMEOUT)
        .build();
  }

  private void poll(HttpClient client, long deadline) throws InterruptedException {
    List<Fetch> fetches = metrics.urls().stream().map(url -> fetch(client, url)).toList();
    List<MetricsPage> pages = new ArrayList<>();
    try {
      for (Fetch fetch : fetches) {
        // A server answers to any name for its one model, but a gateway has other models too.
        MetricsPage read = read(fetch, deadline);
        MetricsPage page = isAtEndpoint(fetch.url) ? read.forAnyName() : read;
        if (!lastPages.isEmpty() && page.wentBackFrom(lastPages.get(pages.size()))) {
          warn(
              fetch.url,
              "has counters that went back: the server restarted, or the URL leads to several replicas, which each need their own");
          distrustedPolls = POLLS_TO_TRUST_AGAIN;
        }
        pages.add(page);
      }
      noteCalls(pages);
      lastPages = pages;
      history =
          distrustedPolls > 0
              ? LoadHistory.EMPTY
              : history.with(new LoadHistory.Poll(seconds(), pages));
      distrustedPolls = Math.max(0, distrustedPolls - 1);
    } catch (BadReading bad) {
      warn(fetches.get(pages.size()).url, String.valueOf(bad.getMessage()));
    } finally {
      fetches.forEach(fetch -> fetch.response.cancel(/* mayInterruptIfRunning= */ true));
    }
  }

  private boolean isAtEndpoint(URI url) {
    return ServerMetrics.at(url.toString()).endpoint().equals(metrics.endpoint());
  }

  /** Another server's empty page would otherwise prove that ours is idle. */
  private void noteCalls(List<MetricsPage> pages) {
    boolean moved = !lastPages.isEmpty() && !pages.equals(lastPages);
    if (moved || pages.stream().anyMatch(MetricsPage::hasCalls)) {
      emptyPolls = 0;
      showsCalls = true;
    } else if (hasCalls.getAsBoolean() && ++emptyPolls >= MOST_EMPTY_POLLS) {
      showsCalls = false;
      warn(
          metrics.urls().get(0),
          "shows no calls while this process has some in flight, so it may be another server's");
    }
  }

  private Fetch fetch(HttpClient client, URI url) {
    HttpRequest.Builder request = HttpRequest.newBuilder(url);
    metrics.headers().forEach(request::header);
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    HttpResponse.BodyHandler<Void> bounded =
        HttpResponse.BodyHandlers.ofByteArrayConsumer(
            bytes -> {
              bytes.ifPresent(body::writeBytes);
              if (body.size() > MAX_BYTES) {
                throw new BadReading("is over 4 MiB");
              }
            });
    return new Fetch(url, body, client.sendAsync(request.build(), bounded));
  }

  private static MetricsPage read(Fetch fetch, long deadline) throws InterruptedException {
    int status;
    try {
      status = fetch.response.get(deadline - System.nanoTime(), NANOSECONDS).statusCode();
    } catch (TimeoutException e) {
      throw new BadReading("gave no answer within " + TIMEOUT.toSeconds() + " s");
    } catch (ExecutionException e) {
      throw new BadReading(
          fetch.body.size() > MAX_BYTES
              ? "is over 4 MiB"
              : "cannot be read ("
                  + Optional.ofNullable(e.getCause()).orElse(e).getClass().getSimpleName()
                  + ")");
    }
    if (status != 200) {
      throw new BadReading(
          "answers HTTP " + status + (status / 100 == 3 ? ", and no redirect is followed" : ""));
    }
    MetricsPage page = MetricsPage.parse(fetch.body.toString(UTF_8));
    if (page.byModel().isEmpty()) {
      throw new BadReading(
          "has no metrics of vLLM, SGLang, llama.cpp, TGI, TensorRT-LLM or NIM that count the running calls");
    }
    return page;
  }

  /** Once for each page and reason. The query is left out, since it may hold a key. */
  private void warn(URI url, String reason) {
    String message =
        "%s://%s%s %s. Until that ends, calls to %s have no server_load."
            .formatted(
                url.getScheme(),
                url.getRawAuthority(),
                url.getRawPath(),
                reason,
                metrics.endpoint());
    if (!closed && warned.add(message)) {
      LOG.log(System.Logger.Level.WARNING, message);
    }
  }

  private static double seconds() {
    return System.nanoTime() / 1e9;
  }
}
