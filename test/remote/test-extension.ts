// A Pi extension with one of each thing that a remote client must cope with.
import { existsSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fauxProvider } from "@earendil-works/pi-ai";

const untilExists = async (path) => {
  while (!existsSync(path)) await sleep(10);
};
const result = (text) => ({ content: [{ type: "text", text }], details: {} });

export default function testExtension(pi) {
  const dialogs = {
    confirm: (ui, timeout) => ui.confirm("Deploy?", "This is live.", { timeout: Number(timeout) || undefined }),
    select: (ui) => ui.select("Which colour?", ["red", "\x1b[32mgreen"]),
    input: (ui) => ui.input("Your name?", "a name"),
    editor: (ui) => ui.editor("Edit the note", "first line"),
  };
  for (const [name, ask] of Object.entries(dialogs)) {
    pi.registerCommand(name, {
      description: `Opens a dialog: ${name}`,
      handler: async (argument, { ui }) => ui.notify(`${name} gave ${JSON.stringify(await ask(ui, argument))}`),
    });
  }

  pi.registerProvider(fauxProvider({ provider: "other", models: [{ id: "second", name: "Second model" }] }).provider);
  pi.on("session_start", (_event, { ui }) => ui.setStatus("test", "status from start-up"));
  pi.on("session_before_compact", ({ preparation: { firstKeptEntryId, tokensBefore } }) => ({
    compaction: { summary: "What came before.", firstKeptEntryId, tokensBefore },
  }));

  // Holds Pi between storing an answer and announcing its end.
  pi.on("message_end", async ({ message }) => {
    if (message.role !== "assistant" || message.content[0]?.text !== "linger") return;
    writeFileSync("lingering", "");
    await untilExists("stop-lingering");
  });

  const tool = (name, execute) =>
    pi.registerTool({ name, label: name, description: name, parameters: { type: "object", properties: {} }, execute });

  tool("ask", async (_id, _input, _signal, _onUpdate, { ui }) => result(`confirmed: ${await dialogs.confirm(ui)}`));

  tool("wait_for", async (_id, { file }, signal, onUpdate) => {
    onUpdate(result("still waiting"));
    while (!existsSync(file) && !signal.aborted) await sleep(10);
    return result("done waiting");
  });

  tool("flood", async (_id, { updates, bytes }, _signal, onUpdate) => {
    for (let count = 0; count < updates; count++) {
      onUpdate(result(`${count} ${"x".repeat(bytes)}`));
      await sleep(0);
    }
    return result("flooded");
  });
}
