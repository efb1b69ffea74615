package io.llmlatency.wire;

import static io.llmlatency.wire.Sample.ANTHROPIC;
import static io.llmlatency.wire.Sample.BEDROCK_CONVERSE;
import static io.llmlatency.wire.Sample.CHAT;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Outcome;
import io.llmlatency.testing.Rig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.eventstream.HeaderValue;

/** A failure under status 200 is an error, named by the provider's code and never its message. */
class ErrorInSuccessTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          overloaded_error     | ANTHROPIC | {'type':'error','error':{'type':'overloaded_error','message':'m'}}
          tool_use_failed      | CHAT      | {'error':{'type':'invalid_request_error','code':'tool_use_failed'}}
          BadRequestError      | CHAT      | {'error':{'type':'BadRequestError','code':400}}
          429                  | CHAT      | {'error':{'code':429},'choices':[{'finish_reason':'error'}]}
          1002                 | CHAT      | {'choices':null,'base_resp':{'status_code':1002}}
          18                   | CHAT      | {'error_code':18,'error_msg':'too many'}
          overloaded           | CHAT      | {'error':'Model is overloaded','error_type':'overloaded'}
          network_error        | CHAT      | {'choices':[{'finish_reason':'network_error'}]}
          rate_limit_exceeded  | RESPONSES | {'type':'error','code':'rate_limit_exceeded'}
          server_error         | RESPONSES | {'type':'response.failed','response':{'error':{'code':'server_error'}}}
          RESOURCE_EXHAUSTED   | GEMINI    | {'error':{'code':429,'status':'RESOURCE_EXHAUSTED'}}
          Throttling.RateQuota | DASHSCOPE | {'code':'Throttling.RateQuota','message':'m'}
          stream_error         | OLLAMA    | {'error':'Secret'}
          stream_error         | CHAT      | {'error':{'code':'your prompt was: secret'}}
          stream_error         | CHAT      | {'error':{'code':'key-4f9a81c07b2e55d3'}}
          """)
  void anErrorKeepsItsCode(String type, Sample sample, String event) {
    CallRecord call = sample.open().events(sample.chunk("a", 0), event).end();

    assertThat(call.outcome()).isEqualTo(Outcome.ERROR);
    assertThat(call.reply().errorType()).contains(type);
  }

  @Test
  void bedrockNamesItsExceptionInAHeader() {
    Map<String, HeaderValue> headers =
        Map.of(
            ":message-type", HeaderValue.fromString("exception"),
            ":exception-type", HeaderValue.fromString("throttlingException"));

    assertThat(
            BEDROCK_CONVERSE
                .open()
                .bytes(Framing.awsFrame(headers, "{}"))
                .end()
                .reply()
                .errorType())
        .contains("throttlingException");
  }

  @Test
  void codesAreBoundedInNumber() {
    Rig rig = new Rig();
    for (int code = 1; code <= 500; code++) {
      new Playback(rig, CHAT.path, Playback.STREAMED, Framing.SSE)
          .events("{'error':{'code':" + code + "}}");
    }

    assertThat(rig.calls.stream().map(call -> call.reply().errorType()).distinct()).hasSize(65);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{}",
        "{'id':'r1','choices':[]}",
        "{'detail':'busy','usage':{'prompt_tokens':0,'completion_tokens':0}}"
      })
  void aBodyWithNoAnswerFinishReasonOrUsageIsAnError(String body) {
    List<CallRecord> calls =
        List.of(
            Playback.whole(CHAT.path, body),
            Playback.whole(ANTHROPIC.path, body),
            Playback.stream(CHAT.path, Framing.WHOLE).events(body).end(),
            CHAT.open().events(body, "[DONE]").end());

    assertThat(calls)
        .allSatisfy(call -> assertThat(call.reply().errorType()).contains("empty_response"));
  }

  @Test
  void aWebPageIsNoAnswer() {
    CallRecord call =
        Playback.whole(CHAT.path, "<html>Sign in</html>", "Content-Type", "text/html");

    assertThat(call.outcome()).isEqualTo(Outcome.ERROR);
  }

  @Test
  void aStatusOfZeroIsSuccess() {
    String body = "{'choices':[{'message':{'content':'a'}}],'base_resp':{'status_code':0}}";

    assertThat(Playback.whole(CHAT.path, body).outcome()).isEqualTo(Outcome.OK);
  }
}
