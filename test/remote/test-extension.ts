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

  const command = (name, handler) => pi.registerCommand(name, { handler });
  command("wizard", async (_, { ui }) => {
    for (const step of [1, 2, 3]) await ui.confirm(`Step ${step}?`, "");
    ui.notify("The wizard is over.");
  });
  command("withdraw", async (file, { ui }) => {
    const asking = new AbortController();
    void untilExists(file).then(() => asking.abort());
    await Promise.all([ui.confirm("Soon gone?", "", asking), ui.confirm("Staying?", "")]);
  });
  command("say", (content) => pi.sendMessage({ customType: "said", content, display: true }));
  command("open", async (file, context) => void (await context.switchSession(file)));
  command("relay", (text) => pi.sendUserMessage(text));
  command("rewind", (_, context) =>
    context.navigateTree(context.sessionManager.getBranch().findLast(({ message }) => message?.role === "user").id),
  );
  pi.on("before_agent_start", async ({ prompt }) => {
    if (prompt !== "start slowly") return;
    writeFileSync("starting", "");
    await untilExists("start-now");
  });
  // Takes the earlier answers out of the model's context.
  pi.on("turn_end", ({ message }, { sessionManager }) => {
    if (message.content?.[0]?.text !== "You said: make room") return undefined;
    const answers = sessionManager.getBranch().filter((entry) => entry.message?.role === "assistant");
    const edits = answers.slice(0, -1).map(({ id }) => ({ type: "context_edit", targetId: id, replacement: null }));
    const recap = { type: "custom", customType: "hashline-recap", data: { line: "Recap: old replies left." } };
    return {
      entries: [
        ...edits,
        recap,
        { type: "custom_message", customType: "note", content: "A late note.", display: true },
      ],
    };
  });
  pi.on("session_start", (_event, { sessionManager }) => {
    if (process.env.PID_FOLDER)
      writeFileSync(`${process.env.PID_FOLDER}/${sessionManager.getSessionId()}`, String(process.pid));
  });

  pi.registerProvider(fauxProvider({ provider: "other", models: [{ id: "second", name: "Second model" }] }).provider);
  pi.on("session_start", (_event, { ui }) => ui.setStatus("test", "status from start-up"));
  pi.on("session_before_compact", ({ preparation: { firstKeptEntryId, tokensBefore } }) => ({
    compaction: { summary: "What came before.", firstKeptEntryId, tokensBefore },
  }));

  // Holds an answer in the middle.
  pi.on("message_update", async ({ assistantMessageEvent: { delta } }) => {
    if (delta?.includes("§")) await untilExists("rest-of-answer");
  });

  // Holds Pi between storing an answer and announcing its end.
  pi.on("message_end", async ({ message }) => {
    if (message.role !== "assistant" || message.content[0]?.text !== "linger") return;
    writeFileSync("lingering", "");
    await untilExists("stop-lingering");
  });

  const tool = (name, execute) =>
    pi.registerTool({ name, label: name, description: name, parameters: { type: "object", properties: {} }, execute });

  tool("ask", async (_id, _input, _signal, _onUpdate, { ui }) => result(`confirmed: ${await dialogs.confirm(ui)}`));

  tool("interview", async (_id, _input, _signal, _onUpdate, { ui }) => {
    for (const step of [1, 2, 3]) await ui.confirm(`Question ${step}?`, "");
    return result("interviewed");
  });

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
