// The text of the file that holds the calls which left, laid out for `read` and `grep`.
import { isRecord } from "../base/guards.ts";
import { countLines } from "../text/count-lines.ts";
import { escapeLine } from "../text/escape.ts";
import type { PastCall } from "./history.ts";

/** A line, and the text that it introduces. */
type Field = [label: string, text?: string];

/** A text of several lines stands as lines, where JSON would make it one long one. */
function fieldsOf(name: string, value: unknown): Field[] {
  if (typeof value === "string" && value.includes("\n")) return [[name, value]];
  const json = JSON.stringify(value);
  if (!json?.includes("\\n")) return [[`${name} = ${json}`]];
  if (Array.isArray(value)) return value.flatMap((item, at) => fieldsOf(`${name}[${at}]`, item));
  if (!isRecord(value)) return [[`${name} = ${json}`]];
  return Object.entries(value).flatMap(([key, inner]) => fieldsOf(`${name}.${key}`, inner));
}

/** A reader would hide these, or take the file for a binary one. */
const isPlain = (text: string) => text.isWellFormed() && !/[^\P{Cc}\n\t]|[\u2028-\u202e\u2066-\u2069]/u.test(text);

function printField([label, text]: Field): string {
  if (text === undefined) return `${escapeLine(label)}\n`;
  if (isPlain(text)) return `${escapeLine(label)}:\n${text}\n`;
  const lines = text.split("\n").map((line) => escapeLine(JSON.stringify(line)));
  return `${escapeLine(label)}, each line as a JSON string:\n${lines.join("\n")}\n`;
}

/** Only ever grows, so a call keeps its lines. The text is put together only when the file must be written. */
export class CallRecord {
  /** By file name, in base64. */
  readonly pictures = new Map<string, string>();
  readonly #fields: Field[] = [];
  #lines = 0;

  /** Gives the call's first line. */
  add({ tool, arguments: given, result = [], isError }: PastCall): number {
    const first = this.#lines + 1;
    const fields: Field[] = [
      [`=== ${tool}`],
      ...Object.entries(given).flatMap(([key, value]) => fieldsOf(`--- ${key}`, value)),
      ...result.map((part): Field => {
        if (part.type === "text") return [isError ? "--- error" : "--- result", part.text];
        const name = `picture-${this.pictures.size + 1}.${/^image\/(\w+)/.exec(part.mimeType)?.[1] ?? "bin"}`;
        this.pictures.set(name, part.data);
        return [`--- result is ${name}, in this file's folder`];
      }),
    ];
    for (const field of fields) {
      const [, text] = field;
      this.#fields.push(field);
      this.#lines += text === undefined ? 1 : 1 + countLines(text) + Number(text === "" || text.endsWith("\n"));
    }
    return first;
  }

  text(): string {
    return this.#fields.map(printField).join("");
  }
}
