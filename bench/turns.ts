// A turn is `{ sent, written }`: the tokens new in its request, and those of its reply, each by their source.
import { textOf } from "../test/support/pi-session.ts";
import { countTokens, declarationsIn } from "../test/support/provider-view.ts";
import { DECLARATIONS } from "./bill.ts";

function bySource(pieces) {
  const sums = {};
  for (const [source, tokens] of pieces) if (tokens > 0) sums[source] = (sums[source] ?? 0) + tokens;
  return sums;
}

function sentPiece(message) {
  const { role, content, toolName } = message;
  if (role === "system") return [DECLARATIONS, declarationsIn([message]).tokens];
  const tokens = countTokens(typeof content === "string" ? content : textOf(content));
  return [role === "toolResult" ? `Results of ${toolName}` : "Task", tokens];
}

const writtenPiece = (block) =>
  block.type === "toolCall"
    ? [`Calls of ${block.name}`, countTokens(block.name + JSON.stringify(block.arguments))]
    : ["Own text", countTokens(block.text ?? "")];

/** What a request holds that the model has not had before. */
export const newMessages = (messages) => messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);

/** A turn in o200k tokens. */
export const countTurn = (messages, reply) => ({
  sent: bySource(newMessages(messages).map(sentPiece)),
  written: bySource(reply.content.map(writtenPiece)),
});

/** What a message that is no system message takes in a request. */
export const tokensIn = (message) =>
  message.role === "assistant"
    ? message.content.reduce((sum, block) => sum + writtenPiece(block)[1] + countTokens(block.thinking ?? ""), 0)
    : sentPiece(message)[1];

/** The first turn after a recap. */
export const countRecapTurn = (messages, reply) => ({
  ...countTurn([], reply),
  sent: bySource(
    messages.filter(({ role }) => role !== "system").map((one) => ["Sent anew at a recap", tokensIn(one)]),
  ),
  isRecap: true,
});

/** Turns from the `usage` that a provider gave for each reply. What it cached in fact is left aside. */
export function turnsFromUsage(usages) {
  let known = 0;
  return usages.map(({ input, cacheRead, cacheWrite, output }) => {
    const context = input + cacheRead + cacheWrite;
    // A provider may drop the model's reasoning from the next request.
    const turn = { sent: { Input: Math.max(0, context - known) }, written: { Output: output } };
    known = context + output;
    return turn;
  });
}
