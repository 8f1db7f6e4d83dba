// What a person reads of prompts and plans.
import { plural } from "../../../base/plural.ts";
import { listSome } from "../../../base/quote.ts";
import type { ChangedFile } from "../../../checkpoint/changes.ts";
import { TREE_LIMITS, upFrom } from "../../../checkpoint/checkpoint.ts";
import type { RestorePlan } from "../../../checkpoint/plan.ts";
import type { RecordedPrompt } from "../../../checkpoint/runs.ts";
import { formatSize } from "../../../text/disk.ts";
import { escapeLine } from "../../../text/escape.ts";
import { nameOfChange } from "./note.ts";

export const MAX_NAMES = 12;
const PROMPT_CHARS = 50;
const PROMPTS_LISTED = 5;
const WHY = {
  ignored: "ignored",
  secret: "secret",
  large: `over ${formatSize(TREE_LIMITS.fileBytes)}`,
  unreadable: "unreadable",
  repository: "a repository",
  foreign: "moved here from a place that is not covered",
};

export function quotePrompt({ text }: RecordedPrompt): string {
  const line = text.trim().replace(/\s+/g, " ");
  return `"${escapeLine(line.length > PROMPT_CHARS ? `${line.slice(0, PROMPT_CHARS).toWellFormed()}…` : line)}"`;
}

export const namePrompt = (prompt: RecordedPrompt) => `prompt ${prompt.number}, ${quotePrompt(prompt)}`;

export const listPrompts = (prompts: RecordedPrompt[]) =>
  prompts.slice(-PROMPTS_LISTED).map((prompt) => `  ${prompt.number}  ${quotePrompt(prompt)}`);

export function noSuchPrompt(number: number, prompts: RecordedPrompt[]): string {
  const latest = prompts.length > 0 ? ["The latest are:", ...listPrompts(prompts)].join("\n") : "It has none yet.";
  return `This conversation has no prompt ${number}. ${latest}`;
}

export const onlyOurTools = (reason: string) => `Only edit and write are covered, since ${escapeLine(reason)}.`;

export const listPaths = (paths: string[]) =>
  listSome(
    paths.map((path) => nameOfChange({ path })),
    MAX_NAMES,
  );

export const listUncovered = (uncovered: RestorePlan["uncovered"]) =>
  listSome(
    uncovered.map(({ path, why }) => `${nameOfChange({ path })} (${WHY[why]})`),
    MAX_NAMES,
  );

export const describeGaps = (gaps: RestorePlan["uncovered"]) =>
  gaps.length > 0 ? [`Not covered, so left as is: ${listUncovered(gaps)}`] : [];

export const pathsOf = (files: ChangedFile[]) => new Set(files.flatMap(({ path, oldPath = path }) => [path, oldPath]));

/** What a plan does to files. `own` are those that the ledger puts back. */
export function changesOf({ files, moves }: RestorePlan, own: ChangedFile[]): ChangedFile[] {
  const isMove = ([path, oldPath]: [string, string]) =>
    files.has(path) && files.has(oldPath) && !files.get(path)?.now && !files.get(oldPath)?.wanted;
  const moved = [...moves].filter(isMove);
  const halves = new Set([...moved.flat(), ...pathsOf(own)]);
  return [
    ...[...files]
      .filter(([path]) => !halves.has(path))
      .map(([path, { now, wanted }]): ChangedFile => ({ path, kind: !now ? "added" : wanted ? "changed" : "deleted" })),
    ...moved.map(([path, oldPath]): ChangedFile => ({ path, oldPath, kind: "moved" })),
    ...own,
  ];
}

/** A line for each kind of thing that it will do. */
export function describePlan(plan: RestorePlan, own: ChangedFile[]): string[] {
  const changes = changesOf(plan, own);
  const filesOf = (kind: ChangedFile["kind"]) => changes.filter((file) => file.kind === kind).map(nameOfChange);
  // A folder that comes or goes with its files goes without saying.
  const implied = new Set([...plan.files.keys()].flatMap((path) => [...upFrom(path)].slice(1)));
  const foldersOf = (isMade: boolean) =>
    [...plan.folders]
      .filter(([path, mode]) => !implied.has(path) && isMade === (mode !== undefined))
      .map(([path]) => nameOfChange({ path }));
  const actions: [string, string, string[]][] = [
    ["Put back", "file", filesOf("changed")],
    ["Bring back", "file", filesOf("added")],
    ["Move", "file", filesOf("moved")],
    ["Delete", "file", filesOf("deleted")],
    ["Bring back", "folder", foldersOf(true)],
    ["Remove", "folder", foldersOf(false)],
  ];
  return [
    ...actions
      .filter(([, , names]) => names.length > 0)
      .map(([verb, noun, names]) => `${verb} ${plural(names.length, noun)}: ${listSome(names, MAX_NAMES)}`),
    ...(plan.merged.length > 0 ? [`Later changes stay in: ${listPaths(plan.merged)}`] : []),
  ];
}
