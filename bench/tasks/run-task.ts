import { globSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { calculateCost, fauxAssistantMessage, fauxToolCall } from "@earendil-works/pi-ai";
import { startPi, textOf } from "../../test/support/pi-session.ts";
import { billOf } from "../bill.ts";
import { chooseSide } from "../sides.ts";
import { countTurn, newMessages, turnsFromUsage } from "../turns.ts";

const MAX_TURNS = 30;

/** Lets the faux provider play a plan, and counts each of its `turns`. */
function playPlan(faux, plan, turns) {
  const respond = ({ messages }) => {
    const results = newMessages(messages)
      .filter(({ role }) => role === "toolResult")
      .map(({ content }) => textOf(content));
    const { value: calls, done } = plan.next(results);
    const reply = done
      ? fauxAssistantMessage("Done.")
      : fauxAssistantMessage(
          calls.map(([name, args]) => fauxToolCall(name, args)),
          { stopReason: "toolUse" },
        );
    turns.push(countTurn(messages, reply));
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
 * Runs one task for one of the `SIDES` in a new real Pi session. With no `model`, the side's plan is played.
 * The run stops after the reply that takes its cost, by `price` or else the model's own, past `budget`.
 */
export async function runTask(task, side, options = {}) {
  const { model, modelRuntime, price = model, budget = Number.POSITIVE_INFINITY } = options;
  const counts = { cost: 0, turns: 0 };
  const [usages, played] = [[], []];
  const observer = (api) => {
    api.on("turn_end", () => {
      if (++counts.turns === 1 && task.drift) pi.put(task.drift);
    });
    api.on("message_end", ({ message }, context) => {
      if (message.role !== "assistant") return;
      const { usage } = message;
      usages.push(usage);
      counts.cost += usage.cost.total || (price ? calculateCost(price, structuredClone(usage)).total : 0);
      if (counts.cost > budget || counts.turns >= MAX_TURNS) context.abort();
    });
  };
  const pi = await startPi({ files: task.files, ...chooseSide(side), extensions: [observer], model, modelRuntime });
  try {
    if (!model) playPlan(pi.faux, side === "stock" ? task.stock() : task.ours(), played);
    await pi.session.prompt(task.prompt);
    const { stopReason, errorMessage } = pi.session.messages.findLast(({ role }) => role === "assistant");
    const stopped = counts.cost > budget || counts.turns > MAX_TURNS;
    if (stopReason === "error" && !stopped) throw new Error(`${task.name} (${side}): ${errorMessage}`);
    return {
      ...billOf(model ? turnsFromUsage(usages) : played),
      cost: counts.cost,
      exact: holdsExactly(pi, task.wanted),
    };
  } finally {
    pi.session.dispose();
    chooseSide("hashed");
    rmSync(pi.cwd, { recursive: true });
  }
}
