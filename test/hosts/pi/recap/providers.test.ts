// The bodies that Pi's own provider clients send, to an endpoint on loopback.
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { expect, it } from "vitest";
import { FILLER, NO_CACHE } from "../../../support/long-session.ts";
import { startPi } from "../../../support/pi-session.ts";
import { makeProject } from "../../../support/project.ts";
import { startRecordingServer } from "../../../support/recording-server.ts";

const signature = (n) => Buffer.from(`signature-${n}`).toString("base64");
const listOf = (content) => (Array.isArray(content) ? content : []);

/** `sign` gives the provider's marks on reply `n`. `events` reads a body as calls, results and signatures, in order. */
const FAMILIES = {
  "anthropic-messages": {
    sign: (n) => ({ thinking: { thinkingSignature: signature(n) } }),
    turns: (body) => body.messages,
    events: ({ content }) =>
      listOf(content).flatMap(
        (block) =>
          ({
            thinking: [`signed ${block.signature} ${block.thinking}`],
            tool_use: [`call ${block.id}`],
            tool_result: [`result ${block.tool_use_id}`],
          })[block.type] ?? [],
      ),
  },
  "openai-responses": {
    sign: (n) => ({
      thinking: {
        thinkingSignature: JSON.stringify({
          type: "reasoning",
          id: `rs_${n}`,
          encrypted_content: signature(n),
          summary: [{ type: "summary_text", text: `thought-${n}` }],
        }),
      },
      itemId: `|fc_${n}`,
    }),
    turns: (body) => body.input,
    events: (item) =>
      ({
        reasoning: [`signed ${item.encrypted_content} ${item.summary?.[0].text}`],
        function_call: [`call ${item.call_id}`],
        function_call_output: [`result ${item.call_id}`],
      })[item.type] ?? [],
  },
  "openai-completions": {
    sign: () => ({ thinking: { thinkingSignature: "reasoning_content" } }),
    turns: (body) => body.messages,
    events: ({ reasoning_content: thought, tool_calls = [], tool_call_id }) => [
      ...(thought ? [`signed ${signature(thought.split("-")[1])} ${thought}`] : []),
      ...tool_calls.map(({ id }) => `call ${id}`),
      ...(tool_call_id ? [`result ${tool_call_id}`] : []),
    ],
  },
  "google-generative-ai": {
    id: "gemini-3-pro-preview",
    sign: (n) => ({ call: { thoughtSignature: signature(n) } }),
    turns: (body) => body.contents,
    events: ({ parts }) =>
      parts.flatMap(({ thoughtSignature, functionCall, functionResponse }) => [
        ...(thoughtSignature ? [`signed ${thoughtSignature} ${parts.find(({ thought }) => thought).text}`] : []),
        ...(functionCall ? [`call ${functionCall.id}`] : []),
        ...(functionResponse ? [`result ${functionResponse.id}`] : []),
      ]),
  },
};

/** One turn of 25 replies, each with signed thinking and two calls. */
function seed(manager, { api, provider, id: model }, sign) {
  manager.appendMessage({ role: "user", content: "The prompt.", timestamp: 1 });
  for (let n = 0; n < 25; n++) {
    const { thinking, call, itemId = "" } = sign(n);
    const calls = ["a", "b"].map((part) => ({
      type: "toolCall",
      id: `call_${n}${part}${itemId && itemId + part}`,
      name: "read",
      arguments: { path: "a.js" },
    }));
    const content = [
      { type: "thinking", thinking: `thought-${n}`, ...thinking },
      { type: "text", text: `prose-${n}.` },
      { ...calls[0], ...call },
      calls[1],
    ];
    const usage = {
      input: 1500 + 2400 * n,
      output: 50,
      cacheRead: 0,
      cacheWrite: 0,
      totalTokens: 1550 + 2400 * n,
      cost: { total: 0 },
    };
    manager.appendMessage({
      role: "assistant",
      content,
      api,
      provider,
      model,
      usage,
      stopReason: "toolUse",
      timestamp: 1,
    });
    for (const { id } of calls)
      manager.appendMessage({
        role: "toolResult",
        toolCallId: id,
        toolName: "read",
        content: [{ type: "text", text: FILLER }],
        isError: false,
        timestamp: 1,
      });
  }
}

it.each(Object.entries(FAMILIES))("%s gets paired calls, and thinking that is whole or absent", async (api, family) => {
  const { bodies, baseUrl } = await startRecordingServer();
  const declared = {
    id: family.id ?? "m",
    name: "m",
    reasoning: true,
    input: ["text"],
    // The real history fills it.
    contextWindow: 64_000,
    maxTokens: 12_345,
    ...NO_CACHE,
  };
  const model = { ...declared, provider: "local", api, baseUrl };
  const cwd = makeProject();
  const sessionManager = SessionManager.inMemory(cwd);
  seed(sessionManager, model, family.sign);
  const pi = await startPi({
    cwd,
    sessionManager,
    extensions: [(host) => host.registerProvider("local", { baseUrl, apiKey: "none", api, models: [declared] })],
    settings: { retry: { enabled: false } },
  });
  await pi.session.setModel(model);
  pi.session.setThinkingLevel("medium");
  // First in the middle of the turn, then at a new prompt.
  await pi.session.agent.continue();
  await pi.session.prompt("Next.");

  expect(bodies).toHaveLength(2);
  const kept = Array.from({ length: 10 }, (_, at) => 15 + at);
  for (const body of bodies) {
    const turns = family.turns(body).filter(({ role }) => role !== "system" && role !== "developer");
    expect(JSON.stringify(body)).toMatch(/"max\w+okens":12345/);
    expect(turns[0].role).toBe("user");
    expect(JSON.stringify(turns[0])).toMatch(/<recap>.*The prompt\..*prose-0\..*prose-14\..*<\/recap>/);
    expect(JSON.stringify(body)).not.toMatch(/thought-(?:\d|1[0-4])"/);
    expect(turns.flatMap(family.events)).toEqual(
      kept.flatMap((n) => [
        `signed ${signature(n)} thought-${n}`,
        `call call_${n}a`,
        `call call_${n}b`,
        `result call_${n}a`,
        `result call_${n}b`,
      ]),
    );
  }
});
