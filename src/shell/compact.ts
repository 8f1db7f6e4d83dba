import type { Settings } from "../settings/load.ts";
import { countLines } from "../text/count-lines.ts";
import { escapeLine } from "../text/escape.ts";
import { stripTerminalCodes } from "../text/terminal.ts";
import { previewDiff } from "./diff-preview.ts";
import { type FilteredOutput, filterOutput } from "./filter-output.ts";
import { bytesOf, exceeds, preview } from "./guard.ts";
import { type CommandOutput, type SavedOutput, saveOutput } from "./output-files.ts";

/** `details.rtkCompaction`. The sizes are those of the output before and after filtering, without the guard. */
export interface Compaction {
  /** The filters that changed the output, joined by `+`, or `none`. */
  filter: string;
  originalBytes: number;
  outputBytes: number;
  bypassed: boolean;
}

/** `details.bashContextGuard`. */
export interface GuardReport {
  enabled: boolean;
  /** The whole of an output that Pi had truncated was read back. */
  restored: boolean;
  /** The model was shown a preview. */
  trimmed: boolean;
  totalLines: number;
  totalBytes: number;
  originalPath?: string;
  filteredPath?: string;
  saveError?: string;
  /** What the line in brackets below the output says. */
  notice?: string;
}

export interface CompactionInput {
  /** Empty where no filter may apply. */
  command: string;
  output: CommandOutput;
  /** The file from which `output` was restored. */
  originalPath?: string;
  /** `output` is only the end of what the command printed. */
  partial?: boolean;
  /** `output` is what a job has printed since the last call, or a command until it was stopped. */
  isPiece?: boolean;
  /** What follows the output and must stay, such as the exit status. */
  footer: string;
  bypassed?: boolean;
}

/** About what a notice costs, its path included. */
const NOTICE = { bytes: 90, tokens: 36 };
const SURE_SAVING_BYTES = 4096;

const formatSize = (bytes: number) => (bytes < 1024 ? `${bytes}B` : `${Math.round(bytes / 1024)}KB`);
const roughTokens = (text: string) =>
  text.match(/[a-z]+|\d{1,3}|([^\sa-z\d])\1{3,31}|[^\sa-z\d]{1,3}|\n+/gi)?.length ?? 0;

/** Bytes alone would mislead: padding is long and nearly free, and a path is short and dear. */
function paysForNotice(before: string, after: string): boolean {
  const saved = bytesOf(before) - bytesOf(after);
  if (saved > SURE_SAVING_BYTES) return true;
  return saved > NOTICE.bytes && roughTokens(before) - roughTokens(after) > NOTICE.tokens;
}

const formatAmount = (lines: number, bytes: number) => `${lines > 1 ? `${lines} lines, ` : ""}${formatSize(bytes)}`;

const pointTo = (what: string, saved: SavedOutput) =>
  saved.path ? `${what}: ${saved.path}` : `${what} could not be saved: ${saved.error}`;

/** In a diff with no colour, a control character on a changed line is the file's own, and may be the very change. */
function escapeDiffedControls(text: string): string {
  if (!/[\x1b\x9b]|\r(?!\n)/.test(text) || !/^@@ -\d[\d,]* \+\d/m.test(text)) return text;
  return text.replace(/(?<=\n)[+-][^\n]*?(?=\r?\n|$)/g, escapeLine);
}

/** Filtering is undone unless it saves more than the notice that it needs. */
function worthShowing(filtered: FilteredOutput): FilteredOutput & { removed: boolean } {
  if (paysForNotice(filtered.plain, filtered.text)) return { ...filtered, removed: true };
  return { ...filtered, text: filtered.plain, filters: [], removed: false };
}

/** Turns a command's output into what the model is shown: cleaned, filtered, and fitted to the guard's limits. */
export async function compactOutput(
  input: CompactionInput,
  guard: Settings["bashContextGuard"],
): Promise<{ text: string; compaction: Compaction; guard: GuardReport }> {
  const { command, output, originalPath, footer } = input;
  const stripped = stripTerminalCodes(escapeDiffedControls(output.text));
  const incomplete = input.partial || input.isPiece || output.skippedBytes > 0;
  const { plain, text, filters, bypassed, removed } = worthShowing(
    filterOutput(command, stripped, { bypassed: input.bypassed, incomplete }),
  );
  const totalLines = countLines(text);
  const trimmed = guard.enabled && exceeds(text, guard);

  let original: SavedOutput | undefined;
  if (originalPath) original = { path: originalPath };
  else if (removed || trimmed) original = await saveOutput(output.text);
  // The line numbers of a preview must be those of some file.
  const filtered = trimmed && (text !== output.text || output.skippedBytes > 0) ? await saveOutput(text) : undefined;

  const isWhole = originalPath || (!input.partial && output.skippedBytes === 0);
  const notes = [
    removed && `${formatAmount(countLines(plain) - totalLines, bytesOf(plain) - bytesOf(text))} filtered.`,
    trimmed && `Cut from ${formatAmount(totalLines, bytesOf(text))}.`,
    output.skippedBytes > 0 && `${formatSize(output.skippedBytes)} in the middle were not examined.`,
    filtered && `${pointTo("Filtered output", filtered)} |`,
    original && (removed || trimmed) && pointTo(isWhole ? "Full output" : "Unfiltered", original),
  ].filter(Boolean);
  const notice = notes.join(" ") || undefined;
  const ending = (notice ? `\n[${notice}]` : "") + footer;

  const room = { ...guard, maxBytes: guard.maxBytes - bytesOf(ending), maxLines: guard.maxLines - countLines(ending) };
  const body = trimmed ? (previewDiff(text, room) ?? preview(text, room)) : text;
  return {
    text: (notice ? body.replace(/\n$/, "") : body) + ending,
    compaction: {
      filter: filters.join("+") || "none",
      originalBytes: bytesOf(output.text),
      outputBytes: bytesOf(text),
      bypassed,
    },
    guard: {
      enabled: guard.enabled,
      restored: originalPath !== undefined,
      trimmed,
      totalLines,
      totalBytes: bytesOf(text),
      originalPath: original?.path,
      filteredPath: trimmed ? (filtered ?? original)?.path : undefined,
      saveError: original?.error ?? filtered?.error,
      notice,
    },
  };
}
