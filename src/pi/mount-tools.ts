import type { ExtensionAPI, ToolDefinition, ToolRenderers } from "@earendil-works/pi-coding-agent";
import { lazy } from "../base/lazy.ts";
import { NOTHING_WRITTEN } from "../base/tool-error.ts";
import { repairEditArguments } from "../edit/slips.ts";
import type { Declaration } from "../tools/declarations.ts";
import { outputSchemaOf } from "../tools/output-schemas.ts";
import type { SessionState } from "./session-state.ts";

const loadExecutor = lazy(() => import("./execute.ts"));
const loadRenderers = lazy(() => import("./renderers/index.ts"));

/** Pi tidies arguments before we see them, and answers those that it cannot tidy in words that hide the outcome. */
function prepareEdit(input: unknown, strict: boolean): unknown {
  const prepared = strict ? input : repairEditArguments(input);
  const { edits } = Object(prepared);
  const fields = (value: unknown): unknown[] =>
    typeof value === "object" && value !== null ? Object.values(value) : [null];
  const isExact = (item: unknown) =>
    fields(item)
      .flatMap(fields)
      .every((value) => typeof value === "string");
  if (Array.isArray(edits) && edits.every((item) => (strict ? isExact(item) : typeof item === "object")))
    return prepared;
  throw new Error(
    `${NOTHING_WRITTEN} edits must be an array of objects such as {"set_line":{"anchor":"LINE:HASH","new_text":"…"}}` +
      (strict ? ", whose fields are all strings." : ", or valid JSON for one."),
  );
}

/** Makes Pi's definition of each of our tools. */
export function createToolMounter(pi: ExtensionAPI, state: SessionState) {
  /** Edits of a move's source, by the id of the call that makes them. */
  const pendingMoves = new Map<string, { issuedAt: number; beforeWrite(): Promise<void> }>();

  return ({ name, description, snippet, parameters, annotations }: Declaration, strict: boolean): ToolDefinition => ({
    name,
    label: name,
    description,
    promptSnippet: snippet,
    parameters,
    annotations,
    outputSchema: outputSchemaOf(name),
    ...((name === "ls" || name === "find") && { exposure: "deferred" }),
    ...(strict && { executionMode: "sequential" }),
    ...(name === "edit" && { prepareArguments: (input: unknown) => prepareEdit(input, strict) }),
    async execute(id, input, signal, _onUpdate, context) {
      const issuedAt = state.issuedAt(id);
      const { executeInPi } = await loadExecutor();
      return executeInPi({ name, id, input, signal, issuedAt, context, pi, state, pendingMoves });
    },
  });
}

/** Gives each tool's renderers, which load only once there is a call to draw. */
export function mountRenderers(pi: ExtensionAPI, state: SessionState): (name: string) => ToolRenderers {
  let loaded: Record<string, ToolRenderers> | undefined;
  const load = async () => {
    loaded ??= (await loadRenderers()).toolRenderers;
  };
  /** A row is blank until they have loaded. Should that fail, the handlers below report it. */
  const blank = ({ invalidate }: { invalidate(): void }) => {
    if (!loaded) load().then(invalidate, () => {});
    return { render: () => [], invalidate() {} };
  };
  const renderersOf = (name: string): ToolRenderers => ({
    renderShell: "default",
    renderCall: (args, theme, context) => loaded?.[name]?.renderCall?.(args, theme, context) ?? blank(context),
    renderResult: (result, options, theme, context) =>
      loaded?.[name]?.renderResult?.(result, options, theme, context) ?? blank(context),
  });

  // An HTML export draws only once, so they must be ready as soon as the session holds a call.
  pi.on("session_start", async (_event, { sessionManager }) => {
    if (sessionManager.getEntries().some(({ type }) => type === "message")) await load();
  });
  pi.on("message_end", async ({ message }) => {
    if (message.role === "assistant" && message.content.some(({ type }) => type === "toolCall")) await load();
  });

  // Older versions of Pi lack this, and draw bash themselves. So does an extension that brings its own bash.
  pi.registerToolRenderer?.((name, next) => {
    if (name !== "bash" || state.config().settings.builtinTools.includes(name)) return next();
    const source = pi.getAllTools().find((tool) => tool.name === name)?.sourceInfo.source ?? "builtin";
    return source === "builtin" ? renderersOf(name) : next();
  });
  return renderersOf;
}
