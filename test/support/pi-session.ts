// A real Pi session in this process. Only the model is scripted, through pi-ai's faux provider.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fauxAssistantMessage, fauxProvider, fauxToolCall } from "@earendil-works/pi-ai";
import {
  createAgentSession,
  DefaultResourceLoader,
  getAgentDir,
  ModelRuntime,
  SessionManager,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { extensionPath, makeProject, writeFiles } from "./project.ts";

export const textOf = (content) =>
  content
    .filter((block) => block.type === "text")
    .map((block) => block.text)
    .join("\n");

/**
 * Options: `files` for a new project, or `cwd`; `stock` leaves our extension out; `extensions` are inline factories;
 * `earlier` are paths of extensions that load before ours; `settings` are Pi's; `tools`, `sessionManager`, `agentDir`, `model` and `modelRuntime` go to Pi;
 * `traits` are the scripted model's prices or window; `bindings` go to `bindExtensions`; `extensionPath` loads another checkout's extension in place of this one's.
 */
export async function startPi(options = {}) {
  const { files, stock = false, extensions = [], settings = {}, tools, bindings = {}, traits } = options;
  const cwd = options.cwd ?? makeProject(files);
  const agentDir = options.agentDir ?? getAgentDir();
  const faux = fauxProvider({
    provider: "scripted",
    models: [{ id: "scripted", name: "Scripted model", input: ["text", "image"], contextWindow: 100_000_000 }],
    tokenSize: { min: 100_000, max: 100_000 },
  });
  // The provider passes on only the fields that it knows.
  Object.assign(faux.getModel(), traits);
  const settingsManager = SettingsManager.inMemory({ compaction: { enabled: false }, ...settings });
  const resourceLoader = new DefaultResourceLoader({
    cwd,
    agentDir,
    settingsManager,
    additionalExtensionPaths: stock ? [] : [...(options.earlier ?? []), options.extensionPath ?? extensionPath],
    extensionFactories: [(pi) => pi.registerProvider(faux.provider), ...extensions],
  });
  await resourceLoader.reload();
  const { errors } = resourceLoader.getExtensions();
  if (errors.length > 0) throw new Error(`Extensions failed to load: ${JSON.stringify(errors)}`);

  const { session } = await createAgentSession({
    cwd,
    agentDir,
    tools,
    resourceLoader,
    settingsManager,
    model: options.model ?? faux.getModel(),
    modelRuntime:
      options.modelRuntime ?? (await ModelRuntime.create({ authPath: join(agentDir, "auth.json"), modelsPath: null })),
    sessionManager: options.sessionManager ?? SessionManager.inMemory(cwd),
  });
  const extensionErrors = [];
  await session.bindExtensions({ onError: (error) => extensionErrors.push(error), ...bindings });

  let nextId = 0;

  /** One model turn that makes all `[name, arguments]` calls at once. Gives their results in the same order. */
  async function callAll(calls) {
    const blocks = calls.map(([name, args]) => fauxToolCall(name, args, { id: `call-${nextId++}-${Date.now()}` }));
    const [started, ended] = [new Map(), new Map()];
    const unsubscribe = session.subscribe((event) => {
      if (event.type === "tool_execution_start") started.set(event.toolCallId, performance.now());
      if (event.type !== "tool_execution_end") return;
      ended.set(event.toolCallId, { ...event, ms: performance.now() - started.get(event.toolCallId) });
    });
    const replies = [fauxAssistantMessage(blocks, { stopReason: "toolUse" }), fauxAssistantMessage("Done.")];
    const asked = [];
    faux.setResponses(replies.map((reply) => () => asked.push(performance.now()) && reply));
    await session.prompt("Go on.").finally(unsubscribe);
    if (extensionErrors.length > 0) throw new Error(`Extension error: ${JSON.stringify(extensionErrors)}`);
    return blocks.map(({ id }) => {
      if (!ended.has(id)) throw new Error(`The call did not run: ${JSON.stringify(session.messages.at(-1))}`);
      const { result, isError, ms } = ended.get(id);
      // `turnMs` runs from the model's reply to the next request.
      const turnMs = asked[1] - asked[0];
      return { ...result, id, isError, ms, turnMs, text: textOf(result.content), value: result.details?.ptcValue };
    });
  }

  return {
    cwd,
    session,
    faux,
    callAll,
    call: async (name, args) => (await callAll([[name, args]]))[0],
    /** Starts the conversation anew but keeps the extension's state, so that long runs do not slow down. */
    dropHistory: () => session.sessionManager.resetLeaf(),
    /** Changes files behind the session's back. */
    put: (changed) => writeFiles(cwd, changed),
    bytes: (path) => readFileSync(join(cwd, path)),
    content: (path) => readFileSync(join(cwd, path), "utf8"),
  };
}
