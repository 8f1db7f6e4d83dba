import type { ExtensionAPI, ToolRenderers } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../base/lazy.ts";
import type { SessionState } from "./session/state.ts";

const loadRenderers = lazy(() => import("../../render/index.ts"));

/** Gives each tool's renderers, which load only once there is a call to draw. */
export function mountRenderers(pi: ExtensionAPI, state: SessionState): (name: string) => ToolRenderers {
  let loaded: ((name: string) => ToolRenderers) | undefined;
  const load = async () => {
    loaded ??= (await loadRenderers()).renderersOf;
  };
  /** A row is blank until they have loaded. Should that fail, the handlers below report it. */
  const blank = ({ invalidate }: { invalidate(): void }) => {
    if (!loaded) load().then(invalidate, () => {});
    return { render: () => [], invalidate() {} };
  };
  const renderersOf = (name: string): ToolRenderers => ({
    renderShell: "default",
    renderCall: (args, theme, context) => loaded?.(name).renderCall?.(args, theme, context) ?? blank(context),
    renderResult: (result, options, theme, context) =>
      loaded?.(name).renderResult?.(result, options, theme, context) ?? blank(context),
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
    return source === "builtin" || state.hasOurBash ? renderersOf(name) : next();
  });
  return renderersOf;
}
