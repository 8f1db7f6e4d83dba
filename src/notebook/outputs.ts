import { createHash } from "node:crypto";
import { isRecord } from "../base/guards.ts";
import { plural } from "../base/plural.ts";
import { escapeLine } from "../text/escape.ts";
import { stripTerminalCodes } from "../text/terminal.ts";

export interface CellOutput {
  /** From its content, so it stays as cells move, and changes when the cell gives something else. */
  id: string;
  /** Its row. */
  note: string;
  value: Record<string, unknown>;
}

const PREVIEW_CHARS = 120;
const PICTURE = /^image\/(?:png|jpeg|gif|webp)$/;

/** Notebooks store text as one string, or as a list of its lines. */
export function joinText(stored: unknown): string | undefined {
  if (typeof stored === "string") return stored;
  return Array.isArray(stored) && stored.every((line) => typeof line === "string") ? stored.join("") : undefined;
}

const dataOf = (value: CellOutput["value"]) => (isRecord(value.data) ? value.data : {});

function noteOf(id: string, value: CellOutput["value"]): string {
  const data = dataOf(value);
  const forms = Object.keys(data).filter((type) => type !== "text/plain");
  const isError = value.output_type === "error";
  const stored = isError ? `${joinText(value.ename)}: ${joinText(value.evalue)}` : (value.text ?? data["text/plain"]);
  // Beside a picture the text only names its class.
  const text = forms.some((type) => type.startsWith("image/")) ? "" : (joinText(stored) ?? "").trimEnd();
  const start = stripTerminalCodes(text.slice(0, 10 * PREVIEW_CHARS))
    .replace(/\s*[\r\n]\s*/g, "⏎")
    .replace(/\s+/g, " ")
    .trim();
  const isCut = start.length > PREVIEW_CHARS || text.length > 10 * PREVIEW_CHARS;
  const facts = [
    ...(isError ? ["error"] : value.name === "stderr" ? ["stderr"] : []),
    ...forms.slice(0, 3).map((type) => type.slice(0, 60)),
    ...(isCut ? [plural(text.split("\n").length, "line")] : []),
  ];
  const label = `[output ${id}${facts.length > 0 ? `: ${facts.join(", ")}` : ""}]`;
  return escapeLine(`${label} ${start.slice(0, PREVIEW_CHARS)}${isCut ? "…" : ""}`.trimEnd().toWellFormed());
}

export function outputOf(value: CellOutput["value"]): CellOutput {
  const id = createHash("sha1").update(JSON.stringify(value)).digest("hex").slice(0, 6);
  return { id, note: noteOf(id, value), value };
}

/** An output's picture in base64, if it has one that a model can see. */
export function pictureOf({ value }: CellOutput): { mimeType: string; data: string } | undefined {
  const [mimeType, stored] = Object.entries(dataOf(value)).find(([type]) => PICTURE.test(type)) ?? [];
  const data = joinText(stored)?.replace(/\s/g, "");
  return mimeType && data ? { mimeType, data } : undefined;
}

/** All the text of an output: a stream, a traceback, or each form of a result, the plain one first. */
export function textOfOutput({ value }: CellOutput): string {
  const forms = Object.entries(dataOf(value))
    .filter(([type]) => !/^(?:image\/(?!svg)|audio\/|video\/|application\/pdf)/.test(type))
    .sort(([a], [b]) => Number(b === "text/plain") - Number(a === "text/plain"))
    .map(([type, stored]) => {
      const text = joinText(stored) ?? JSON.stringify(stored, undefined, 1);
      return type === "text/plain" ? text : `[as ${type}]\n${text}`;
    });
  const traceback = Array.isArray(value.traceback) ? value.traceback.map((entry) => joinText(entry) ?? "") : [];
  const error = value.output_type === "error" ? [`${joinText(value.ename)}: ${joinText(value.evalue)}`] : [];
  const parts = [joinText(value.text) ?? [], traceback.length > 0 ? traceback : error, forms].flat();
  return stripTerminalCodes(parts.map((part) => part.replace(/\r?\n$/, "")).join("\n"));
}
