// `/hashline diff`.
import { relative, sep } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { plural } from "../../../base/plural.ts";
import { type ChangedFile, changesBetween, countChangedLines, patchOf } from "../../../checkpoint/changes.ts";
import { NoCheckpoint } from "../../../checkpoint/git.ts";
import { promptsOf, type RecordedPrompt } from "../../../checkpoint/runs.ts";
import { treeOf } from "../../../checkpoint/store.ts";
import { escapeLine } from "../../../text/escape.ts";
import { isWithin, realPathOf, resolveInput } from "../../../text/paths.ts";
import { nameOfChange } from "./note.ts";
import { filesIn, ownChangesOn, patchesOf } from "./own-changes.ts";
import type { UndoScene } from "./scene.ts";
import { uncoveredAmong } from "./uncovered.ts";
import { listPrompts, listUncovered, namePrompt, noSuchPrompt, onlyOurTools, pathsOf } from "./wording.ts";

const MAX_DIFF_LINES = 2000;
const LINES_IN_SIGHT = 20;
const MAX_FILES_LISTED = 200;
const MAX_LINE_CHARS = 500;
const COLOURS = { "+": "toolDiffAdded", "-": "toolDiffRemoved" } as const;
const KINDS = { added: "new", deleted: "deleted", changed: "changed", moved: "moved" };

const linesOf = (patch: string) => patch.split(/\r?\n/).slice(0, -1);

function paint(lines: string[], { mode, ui }: ExtensionContext): string[] {
  return lines.slice(0, MAX_DIFF_LINES).map((line) => {
    const text = escapeLine(line.length > MAX_LINE_CHARS ? `${line.slice(0, MAX_LINE_CHARS)}…` : line);
    const sign = line[0] === "+" || line[0] === "-" ? line[0] : undefined;
    return mode === "tui" ? ui.theme.fg(sign ? COLOURS[sign] : "toolDiffContext", text) : text;
  });
}

function describeFile(file: ChangedFile, count?: { added: number; removed: number }): string {
  const { kind, before, after } = file;
  const isOfTwoFiles = before && after && !before.isLink && !after.isLink;
  const facts = [
    before?.blob !== after?.blob && (count ? `+${count.added} -${count.removed}` : "binary"),
    isOfTwoFiles && before.mode !== after.mode && `mode ${before.mode.toString(8)} → ${after.mode.toString(8)}`,
    (after ?? before)?.isLink && "link",
  ];
  return [`  ${KINDS[kind].padEnd(7)}`, nameOfChange(file), ...facts.filter(Boolean)].join("  ");
}

/** The list of files, and the lines of their patches. */
async function compare(scene: UndoScene, prompt: RecordedPrompt, within: string | undefined) {
  const { state, context, keeper } = scene;
  const now = await keeper.take();
  const [{ store }, then] = [keeper, prompt.checkpoint];
  if (!then) throw new NoCheckpoint(`prompt ${prompt.number} has no checkpoint`);
  const [changes, counts] = await Promise.all([changesBetween(store, then, now), countChangedLines(store, then, now)]);
  const isAsked = (path: string) => within === undefined || isWithin(within, `${store.root}${sep}${path}`);
  const files = changes.files.filter(({ path, oldPath = path }) => isAsked(path) || isAsked(oldPath));

  const events = ownChangesOn(context.sessionManager.getBranch())
    .filter((change) => change.prompt >= prompt.number && isAsked(relative(store.root, change.event.key)))
    .map(({ event }) => event);
  const [own, workspace] = [uncoveredAmong(events, store, [then, now]), await state.openWorkspace(context)];
  const ownFiles = filesIn(own, workspace, "done");
  const ownNames = pathsOf(ownFiles);
  const uncovered = changes.uncovered.filter(({ path }) => isAsked(path) && !ownNames.has(path));

  let lines: string[] = [];
  for (const file of files) {
    if (lines.length > MAX_DIFF_LINES) break;
    const patch = await patchOf(store, file);
    const heads = [
      `--- ${file.before ? (file.oldPath ?? file.path) : "/dev/null"}`,
      `+++ ${file.after ? file.path : "/dev/null"}`,
    ];
    if (patch.startsWith("@@")) lines = lines.concat(heads, linesOf(patch));
  }
  const total = files.length + ownFiles.length;
  const place = within === undefined ? "" : ` in ${workspace.files.show(within)}`;
  const list = [
    `Since ${namePrompt(prompt)}, ${total === 0 ? "no file differs" : plural(total, "file differs", "files differ")}${place}${total === 0 ? "." : ":"}`,
    ...files.slice(0, MAX_FILES_LISTED).map((file) => describeFile(file, counts.get(file.path))),
    ...(files.length > MAX_FILES_LISTED ? [`  … and ${files.length - MAX_FILES_LISTED} more`] : []),
    ...ownFiles.slice(0, MAX_FILES_LISTED).map((file) => `${describeFile(file)}  only what edit and write did`),
    ...(uncovered.length > 0 ? [`Changed, but not covered: ${listUncovered(uncovered)}`] : []),
  ];
  return { list, lines: lines.concat(linesOf(patchesOf(own, workspace).join(""))) };
}

/** With no checkpoint, the ledger shows what our own tools changed. */
async function compareOwn({ state, context }: UndoScene, since: number, within: string | undefined, reason: string) {
  const events = ownChangesOn(context.sessionManager.getBranch())
    .filter(({ prompt, event }) => prompt >= since && (within === undefined || isWithin(within, event.key)))
    .map(({ event }) => event);
  const workspace = await state.openWorkspace(context);
  const listed = filesIn(events, workspace, "done")
    .slice(0, MAX_FILES_LISTED)
    .map((file) => describeFile(file));
  const list = [onlyOurTools(reason), ...(listed.length > 0 ? listed : ["They have changed nothing."])];
  return { list, lines: linesOf(patchesOf(events, workspace).join("")) };
}

export async function describeDiff(scene: UndoScene, number: number | undefined, path: string): Promise<string> {
  const { context } = scene;
  const prompts = promptsOf(context.sessionManager.getBranch(), context.sessionManager.getEntries());
  const prompt = prompts[(number ?? prompts.length) - 1];
  if (!prompt) return number === undefined ? "This conversation has no prompt yet." : noSuchPrompt(number, prompts);
  const within = path ? realPathOf(resolveInput(path, context.cwd)) : undefined;
  const { list, lines } = await compare(scene, prompt, within).catch((error) => {
    if (!(error instanceof NoCheckpoint)) throw error;
    return compareOwn(scene, number ?? 0, within, error.message);
  });
  const earlier = prompts
    .slice(0, prompt.number - 1)
    .filter(({ runs }) => runs.some((run) => treeOf(run.before) !== treeOf(run.after ?? "")));
  return [
    list,
    paint(lines, context),
    // A terminal shows the end.
    context.mode === "tui" && lines.length > LINES_IN_SIGHT ? list : [],
    lines.length > MAX_DIFF_LINES
      ? [`… cut at ${MAX_DIFF_LINES} lines. /hashline diff ${prompt.number} PATH shows one file or folder.`]
      : [],
    earlier.length > 0 ? ["/hashline diff N starts at an earlier prompt:", ...listPrompts(earlier)] : [],
  ]
    .filter((part) => part.length > 0)
    .map((part) => part.join("\n"))
    .join("\n\n");
}
