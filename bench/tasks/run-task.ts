import { globSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { calculateCost, fauxAssistantMessage, fauxToolCall } from "@earendil-works/pi-ai";
import { startPi, textOf } from "../../test/support/pi-session.ts";
import { countTokens, declarationsIn } from "../../test/support/provider-view.ts";

const MAX_TURNS = 30;

function tokensOf({ role, content }) {
  if (role === "system") return 0;
  if (typeof content === "string") return countTokens(content);
  const calls = content
    .filter(({ type }) => type === "toolCall")
    .map((call) => call.name + JSON.stringify(call.arguments));
  return countTokens([textOf(content), ...calls].join(""));
}

/** Lets the faux provider play a plan, and counts the o200k tokens of every request and reply into `counts`. */
function playPlan(faux, plan, counts) {
  const respond = ({ messages }) => {
    const results = messages
      .slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)
      .filter(({ role }) => role === "toolResult")
      .map(({ content }) => textOf(content));
    const { value: calls, done } = plan.next(results);
    const reply = done
      ? fauxAssistantMessage("Done.")
      : fauxAssistantMessage(
          calls.map(([name, args]) => fauxToolCall(name, args)),
          { stopReason: "toolUse" },
        );
    counts.input += messages.reduce((sum, message) => sum + tokensOf(message), declarationsIn(messages).tokens);
    counts.output += tokensOf(reply);
    faux.appendResponses([respond]);
    return reply;
  };
  faux.setResponses([respond]);
}

function holdsExactly(pi, wanted) {
  const present = globSync("**", { cwd: pi.cwd }).filter((path) => statSync(join(pi.cwd, path)).isFile());
  return (
    present.length === Object.keys(wanted).length &&
    present.every((path) => path in wanted && pi.bytes(path).equals(Buffer.from(wanted[path])))
  );
}

/**
 * Runs one task for `side`, "ours" or "stock", in a new real Pi session. With no `model`, the side's plan is played.
 * The run stops after the reply that takes its cost, by `price` or else the model's own, past `budget`.
 */
export async function runTask(task, side, options = {}) {
  const { model, modelRuntime, price = model, budget = Number.POSITIVE_INFINITY } = options;
  const counts = { calls: 0, input: 0, output: 0, cost: 0, turns: 0 };
  const observer = (api) => {
    api.on("turn_end", () => {
      if (++counts.turns === 1 && task.drift) pi.put(task.drift);
    });
    api.on("message_end", ({ message }, context) => {
      if (message.role !== "assistant") return;
      const { usage } = message;
      counts.calls += message.content.filter(({ type }) => type === "toolCall").length;
      counts.cost += usage.cost.total || (price ? calculateCost(price, structuredClone(usage)).total : 0);
      if (model) counts.input += usage.input + usage.cacheRead + usage.cacheWrite;
      if (model) counts.output += usage.output;
      if (counts.cost > budget || counts.turns >= MAX_TURNS) context.abort();
    });
  };
  const pi = await startPi({ files: task.files, stock: side === "stock", extensions: [observer], model, modelRuntime });
  try {
    if (!model) playPlan(pi.faux, task[side](), counts);
    await pi.session.prompt(task.prompt);
    const { stopReason, errorMessage } = pi.session.messages.findLast(({ role }) => role === "assistant");
    const stopped = counts.cost > budget || counts.turns > MAX_TURNS;
    if (stopReason === "error" && !stopped) throw new Error(`${task.name} (${side}): ${errorMessage}`);
    return { ...counts, exact: holdsExactly(pi, task.wanted) };
  } finally {
    pi.session.dispose();
    rmSync(pi.cwd, { recursive: true });
  }
}
