package io.llmlatency.wire;

import static io.llmlatency.wire.Sample.ANTHROPIC;
import static io.llmlatency.wire.Sample.CHAT;
import static io.llmlatency.wire.TimedStream.millis;
import static io.llmlatency.wire.TimedStream.phases;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Phase;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.testing.Rig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A search, a tool or compaction at the server is neither queue nor slow decoding. */
class ServerWorkTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          true  | ANTHROPIC | {'type':'content_block_start','content_block':{'type':'compaction'}}
          true  | ANTHROPIC | {'type':'content_block_start','content_block':{'type':'mcp_tool_use'}}
          true  | ANTHROPIC | {'type':'message','content':[{'type':'web_fetch_tool_result'}]}
          true  | ANTHROPIC | {'type':'message_delta','usage':{'server_tool_use':{'web_search_requests':1}}}
          false | ANTHROPIC | {'type':'message_delta','usage':{'server_tool_use':{'web_search_requests':0}}}
          false | ANTHROPIC | {'type':'content_block_start','content_block':{'type':'tool_use'}}
          true  | RESPONSES | {'type':'response.output_item.added','item':{'type':'file_search_call'}}
          true  | RESPONSES | {'output':[{'type':'mcp_list_tools'}]}
          false | RESPONSES | {'type':'response.output_item.added','item':{'type':'function_call'}}
          true  | GEMINI    | {'candidates':[{'groundingMetadata':{'webSearchQueries':['q']}}]}
          false | GEMINI    | {'candidates':[{'groundingMetadata':{}}]}
          true  | GEMINI    | {'candidates':[{'content':{'parts':[{'toolCall':{}}]}}]}
          true  | GEMINI    | {'usageMetadata':{'toolUsePromptTokenCount':80}}
          true  | CHAT      | {'usage':{'server_tool_use_details':{'web_search_requests':1}}}
          true  | CHAT      | {'usage':{'num_sources_used':3}}
          false | CHAT      | {'usage':{'num_sources_used':0},'citations':[]}
          true  | CHAT      | {'search_results':[{'title':'t'}]}
          true  | CHAT      | {'choices':[{'delta':{'executed_tools':[{'type':'search'}]}}]}
          true  | DASHSCOPE | {'output':{'search_info':{'search_results':[{'index':1}]}}}
          true  | BEDROCK_CONVERSE    | {'start':{'toolUse':{'type':'server_tool_use'}}}
          true  | GEMINI_INTERACTIONS | {'event_type':'step.start','step':{'type':'google_search_call'}}
          """)
  void anySignOfItKeepsTheWaitFromBeingCalledQueue(boolean work, Sample sample, String event) {
    CallRecord call = new TimedStream(sample).words(1_100, 21).and(event).end();

    assertThat(call.flags().contains(Flag.SERVER_WORK)).isEqualTo(work);
    assertThat(phases(call))
        .isEqualTo(work ? "server 1100, decode 200" : "queue 1000, prefill 100, decode 200");
  }

  @Test
  void aPauseForAToolIsServerTime() {
    String result =
        "{'type':'content_block_start','content_block':{'type':'web_search_tool_result'}}";
    CallRecord call =
        new TimedStream(ANTHROPIC).words(100, 11).at(1_200, result).words(1_200, 11).end();

    assertThat(millis(call, Phase.SERVER)).isBetween(1_092L, 1_108L);
    assertThat(call.unsplitReason()).contains(UnsplitReason.SERVER_WORK);
    assertThat(call.timePerOutputToken()).isEmpty();
    assertThat(call.interTokenLatency()).isEmpty();
  }

  @Test
  void compactionIsCountedInTheIterations() {
    CallRecord call =
        Playback.whole(
            ANTHROPIC.path,
            "{'type':'message','usage':{'input_tokens':10,'output_tokens':2,'iterations':["
                + "{'input_tokens':90,'output_tokens':30},{'input_tokens':10,'output_tokens':2}]}}");

    assertThat(call.reply().usage().inputTokens()).contains(100L);
    assertThat(call.reply().usage().outputTokens()).contains(32L);
    assertThat(call.flags()).contains(Flag.SERVER_WORK);
  }

  @Test
  void itTeachesNoFloor() {
    Rig rig = new Rig();
    for (int i = 0; i < 200; i++) {
      rig.clock.at(0);
      new Playback(rig, CHAT.path, Playback.STREAMED, Framing.SSE)
          .events(CHAT.chunk("a", 0), CHAT.chunk("b", 1))
          .events("{'usage':{'prompt_tokens':30,'completion_tokens':2,'num_search_queries':1}}")
          .events("[DONE]");
    }

    assertThat(rig.latency.floors()).isEqualTo(new Rig().latency.floors());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          CHAT             | {'service_tier':'flex','provider':'Acme AI'}                        | flex     | Acme AI
          RESPONSES        | {'type':'response.created','response':{'service_tier':'auto'}}      |          |
          RESPONSES        | {'type':'response.completed','response':{'service_tier':'priority'}} | priority |
          ANTHROPIC        | {'type':'message_delta','usage':{'service_tier':'standard','speed':'fast'}} | fast |
          GEMINI           | {'usageMetadata':{'trafficType':'ON_DEMAND_FLEX'}}                  | ON_DEMAND_FLEX |
          BEDROCK_CONVERSE | {'serviceTier':{'type':'flex'}}                                     | flex     |
          """)
  void theTierAndUpstreamAreKept(Sample sample, String event, String tier, String upstream) {
    CallRecord call = new TimedStream(sample).words(100, 2).and(event).end();

    assertThat(call.reply().serviceTier().orElse(null)).isEqualTo(tier);
    assertThat(call.reply().upstream().orElse(null)).isEqualTo(upstream);
  }
}
