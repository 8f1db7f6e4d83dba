// Pi's messages as the recap sees them.
import { type ContextEvent, convertToLlm, estimateTokens } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../../base/guards.ts";
import { countDiff, splitStatus } from "../../../base/pi-text.ts";
import { type ContentPart, type PastCall, type PastStep, textIn } from "../../../recap/history.ts";
import { writeRecap } from "../../../recap/write.ts";

export type PiMessage = ContextEvent["messages"][number];
type Of<Role> = Extract<PiMessage, { role: Role }>;

/** Pi sends no reply that failed or was stopped. */
export const isSentReply = (message: PiMessage): message is Of<"assistant"> =>
  message.role === "assistant" && message.stopReason !== "error" && message.stopReason !== "aborted";

/** A request asks for each message's size several times, and Pi's estimate serialises the arguments of its calls. */
const sizes = new WeakMap<PiMessage, number>();

/** By Pi's own estimate. */
export function tokensOf(messages: PiMessage[]): number {
  let sum = 0;
  for (const message of messages) {
    if (message.role === "assistant" && !isSentReply(message)) continue;
    let size = sizes.get(message);
    if (size === undefined) {
      size = estimateTokens(message);
      sizes.set(message, size);
    }
    sum += size;
  }
  return sum;
}

function outcomeOf(
  { details, content, isError }: Of<"toolResult">,
  { edits }: PastCall["arguments"],
): string | undefined {
  const job = isRecord(details) && isRecord(details.job) ? details.job : undefined;
  if (job && job.state !== "exited") return `job ${job.id} ${job.state}`;
  const exitCode = isError ? splitStatus(textIn(content)).exitCode : undefined;
  if (exitCode !== undefined) return `exit ${exitCode}`;
  const { ptcValue, diff } = isRecord(details) ? details : {};
  const value = isRecord(ptcValue) ? ptcValue : {};
  if (value.tool !== "edit" && value.tool !== "write") return undefined;
  if (!value.ok) return "refused";
  if (value.tool === "write") return "written";
  const { added, removed } = countDiff(String(diff).split("\n"));
  const isUndo = [edits].flat().some((item) => isRecord(item) && item.undo);
  return added + removed > 0 && !isUndo ? `+${added} -${removed}` : String(value.summary);
}

function stepOfReply({ content }: Of<"assistant">, results: Map<string, Of<"toolResult">>): PastStep {
  const said = content.flatMap((block): ContentPart[] =>
    block.type === "text" && block.text.trim() ? [{ type: "text", text: block.text }] : [],
  );
  const calls = content.flatMap((block): PastCall[] => {
    if (block.type !== "toolCall") return [];
    const result = results.get(block.id);
    const call = { tool: block.name, arguments: block.arguments, isError: result?.isError ?? false };
    // This is how a model loads a skill by itself.
    const instructs = block.name === "read" && !call.isError && /(?:^|[\\/])SKILL\.md$/.test(`${block.arguments.path}`);
    return [
      result ? { ...call, result: result.content, outcome: outcomeOf(result, block.arguments), instructs } : call,
    ];
  });
  return { by: "model", said, calls };
}

function stepsOf(messages: PiMessage[]): PastStep[] {
  // From the end, since some providers give the calls of every reply the same ids.
  let results = new Map<string, Of<"toolResult">>();
  const steps: PastStep[] = [];
  for (const message of messages.toReversed()) {
    if (message.role === "toolResult") results.set(message.toolCallId, message);
    else if (message.role === "assistant") {
      if (isSentReply(message)) steps.push(stepOfReply(message, results));
      results = new Map();
    } else {
      const [sent] = convertToLlm([message]);
      if (sent?.role !== "user") continue;
      const said: ContentPart[] =
        typeof sent.content === "string" ? [{ type: "text", text: sent.content }] : sent.content;
      if (message.role === "bashExecution") {
        const { command, exitCode } = message;
        steps.push({
          by: "user",
          said: [],
          calls: [
            {
              tool: "bash",
              arguments: { command },
              result: said,
              isError: !!exitCode,
              outcome: exitCode ? `exit ${exitCode}` : undefined,
            },
          ],
        });
      } else steps.push({ by: message.role === "user" ? "user" : "host", said, calls: [] });
    }
  }
  return steps.reverse();
}

/** One message in the user's role. In the model's own, it would learn to write its calls as such lines. */
export function recapOf(old: PiMessage[], path?: string, timestamp = 0) {
  const { parts, record } = writeRecap(stepsOf(old), path);
  const message: Of<"user"> = { role: "user", content: parts, timestamp };
  return { message, record };
}
