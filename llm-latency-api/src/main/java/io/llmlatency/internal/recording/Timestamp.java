package io.llmlatency.internal.recording;

import java.time.Instant;

/** One instant on both clocks: the wall clock dates a call, the monotonic one times it. */
record Timestamp(Instant wall, long nanos) {}
