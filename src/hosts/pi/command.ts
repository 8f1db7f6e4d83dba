// `/hashline`, for the person.
import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { listSome, quote } from "../../base/quote.ts";
import { ChangeSet } from "../../change/change-set.ts";
import { DIFF_TOO_LARGE, formatDiff, hunksWithin } from "../../change/diff.ts";
import { escapeLine, escapeText } from "../../text/escape.ts";
import { openChanges, undoAll } from "../../tools/edit/undo.ts";
import { TOOLS } from "../../tools/index.ts";
import { runTool } from "../../workspace/run.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { runJobsCommand } from "./jobs/command.ts";
import type { SessionState } from "./session-state.ts";
import { describeStatus } from "./status.ts";

const MAX_DIFF_LINES = 2000;
const MAX_LINE_CHARS = 500;
const COLOURS = { "+": "toolDiffAdded", "-": "toolDiffRemoved" } as const;

function tell({ hasUI, ui }: ExtensionCommandContext, text: string, kind: "info" | "warning" = "info"): void {
  if (hasUI) ui.notify(text, kind);
  else console.error(text);
}

/** A patch for each stretch of our changes to a file. What others changed in between is in none. */
function patchesOf({ ledger, files }: Workspace): string[] {
  return [...Map.groupBy(ledger.ownChanges, ({ key }) => key)].flatMap(([key, events]) => {
    const stretches: ChangeSet[] = [];
    for (const changes of events.map((event) => ChangeSet.fromJSON(event.changes))) {
      const last = stretches.at(-1);
      if (last?.after.id === changes.before.id) stretches[stretches.length - 1] = last.compose(changes);
      else stretches.push(changes);
    }
    const path = { absolute: key, real: key, shown: files.show(key) };
    return stretches.map((changes) => {
      const [before, after] = [changes.before, changes.after].map(({ id }) => files.recall(path, id)?.file);
      if (!before || !after) return `${path.shown} was changed, but that content is no longer kept.\n`;
      const { patch, diff } = formatDiff(path.shown, before, after, hunksWithin(before, after, changes.hunks()));
      return patch || (diff && `${path.shown}: ${DIFF_TOO_LARGE}\n`);
    });
  });
}

function describeChanges(workspace: Workspace, { mode, ui }: ExtensionCommandContext): string {
  const lines = patchesOf(workspace).join("").split(/\r?\n/).slice(0, -1);
  const painted = lines.slice(0, MAX_DIFF_LINES).map((line) => {
    const text = escapeLine(line.length > MAX_LINE_CHARS ? `${line.slice(0, MAX_LINE_CHARS)}…` : line);
    const sign = line[0] === "+" || line[0] === "-" ? line[0] : undefined;
    return mode === "tui" ? ui.theme.fg(sign ? COLOURS[sign] : "toolDiffContext", text) : text;
  });
  const rest = lines.length > MAX_DIFF_LINES ? [`… and ${lines.length - MAX_DIFF_LINES} more lines`] : [];
  return [...painted, ...rest].join("\n") || "These tools have changed nothing in this session.";
}

async function undoLastReply(pi: ExtensionAPI, workspace: Workspace, context: ExtensionCommandContext): Promise<void> {
  const { ledger, files } = workspace;
  const open = openChanges(ledger.ownChanges);
  const events = open.filter(({ reply }) => reply === open[0]?.reply);
  if (events.length === 0) return tell(context, "No change of this session is left to take back.");
  const names = listSome([...new Set(events.map(({ key }) => files.show(key)))], 20);
  if (!context.hasUI)
    return tell(
      context,
      `Nothing was undone, since there is nobody to ask. It would take back the last changes to ${names}.`,
    );
  if (!(await context.ui.confirm("Take back the last reply's changes?", names)))
    return tell(context, "Nothing was undone.");

  const tool = { ...TOOLS.edit, run: (_input: unknown, toolContext: ToolContext) => undoAll(events, toolContext) };
  const { text, value } = await runTool(tool, { path: ".", edits: [] }, workspace, {
    turn: { audience: "script", asOf: ledger.now },
    confirms: true,
  });
  tell(context, escapeText(text), value.ok ? "info" : "warning");
  // The model would otherwise go on as if its changes were there.
  if (value.ok)
    pi.sendMessage({
      customType: "hashline-undo",
      content: `The user took back your last changes to ${names}.`,
      display: false,
    });
}

export async function runCommand(
  word: string,
  pi: ExtensionAPI,
  state: SessionState,
  context: ExtensionCommandContext,
): Promise<void> {
  if (/^(?:jobs|stop)(?:\s|$)/.test(word)) return tell(context, await runJobsCommand(word, state.jobs));
  if (word === "") return tell(context, await describeStatus(pi, state, context));
  if (word === "diff") return tell(context, describeChanges(await state.openWorkspace(context), context));
  if (word !== "undo")
    return tell(
      context,
      `There is no /hashline ${escapeLine(quote(word))}. Use /hashline, /hashline diff or /hashline undo.`,
      "warning",
    );
  if (!context.isIdle())
    return tell(context, "The agent is still working. Stop it or let it finish, then undo.", "warning");
  return undoLastReply(pi, await state.openWorkspace(context), context);
}
