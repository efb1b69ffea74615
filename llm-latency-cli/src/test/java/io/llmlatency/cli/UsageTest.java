package io.llmlatency.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest {
  private static final String PROBE = "probe --url http://127.0.0.1:1 ";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      --model m --calls 0                        | --calls must be from 1
      --model m --key-header api-key             | --key-header needs --key-env
      --model m --log -                          | only --json can write to standard output
      --model m --window 1ms                     | --window:
      --model m --alternative =4ms               | --alternative must be
      --model m --html -                         | only --json can write to standard output
      --model m --concurrency 0                  | --concurrency must be from 1
      --model m --rate NaN                       | --rate must be from
      --model m --rate 1 --concurrency 1,2       | takes one number
      --model m --warmup -1                      | --warmup must be from 0
      --model m --shared-prefix 200              | --prompt-tokens must be from 216
      --model m --extra-body [1]                 | --extra-body must be a JSON object
      --model m --slo ttft<1s                    | --slo:
      --model m --timeout gateway=total:0s       | --timeout:
      --model m --window 5                       | --window:
      --model m --alternative small              | --alternative must be
      --model m --key-env NOT_SET                | NOT_SET is not set
      --max-tokens 5 --requests file             | --max-tokens does not apply to --requests
      --model m --like file --rate 2             | --rate does not apply to --like
      --model m --fail-if-slower                 | has nothing to compare
      --model m --scale 2                        | --scale needs --like
      --model m --model n                        | --model was given twice; to compare
      --model m --prompt-spread 101              | --prompt-spread must be from 0
      --model m --duration 5                     | --duration:
      --calls 1                                  | name the model
      """)
  void refusesAWrongOptionByName(String options, String message) {
    Cli run = Cli.run((Object[]) (PROBE + options).split(" "));

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains(message).hasLineCount(1);
    assertThat(run.out()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--key-env sk-secret",
        "--api-key sk-secret",
        "--api-key=sk-secret",
        "-H sk-secret",
        "-H Authorization: sk-secret",
        "-H X:sk-secret\n!",
        "--url http://127.0.0.1:1/?key=sk-secret"
      })
  void aMisplacedKeyIsNotEchoed(String options) {
    Cli run = Cli.run((Object[]) (PROBE + "--model m " + options).split(" "));

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).doesNotContain("secret");
  }

  @Test
  void namesARepeatedOption() {
    assertThat(Cli.run((Object[]) (PROBE + "--model m --calls 1 --calls 2").split(" ")).err())
        .startsWith("llm-latency: --calls was given twice; give it once\n");
  }

  @Test
  void explainsItself() {
    assertThat(Cli.run().status()).isEqualTo(2);
    assertThat(Cli.run().err()).contains("demo", "probe", "report");
    assertThat(Cli.run("repor").err()).contains("Did you mean: llm-latency report");
    assertThat(Cli.run("probe", "--help").out()).contains("--requests", "--rate", "Exit status");
  }
}
