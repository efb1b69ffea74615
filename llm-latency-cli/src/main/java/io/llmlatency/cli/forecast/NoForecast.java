package io.llmlatency.cli.forecast;

/** Says why a log gives no forecast, in a clause for the user. */
final class NoForecast extends Exception {
  private static final long serialVersionUID = 1;

  NoForecast(String reason) {
    super(reason);
  }

  static void unless(boolean holds, String reason) throws NoForecast {
    if (!holds) {
      throw new NoForecast(reason);
    }
  }
}
