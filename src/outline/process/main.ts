// The program of a parser process. It takes one job at a time from its host, and ends with the host.
import { LRUCache } from "lru-cache";
import { messageOf, ToolError } from "../../base/tool-error.ts";
import type { Parser } from "../../languages/findings.ts";
import { createGrammarParser } from "../../languages/grammar.ts";
import { type Language, languageFor } from "../../languages/index.ts";
import { assemble } from "../assemble.ts";
import { compareSides, type Side } from "../compare.ts";
import { formatMap } from "../map.ts";
import type { Outline } from "../types.ts";
import type { ParserJob, ParserReply, Results } from "./messages.ts";
import { pack } from "./packed.ts";
import { endProcess, ensureWatchdog } from "./watchdog.ts";

/** Starting the watchdog would slow the first job, so it waits unless that job's text is long. */
const WATCH_AFTER_MS = 1000;
const WATCH_AT_ONCE_FROM = 1_000_000;

/** The text before an edit is mostly the text after the last one, or one that was just mapped. */
const recent = new LRUCache<string, Outline>({
  max: 50,
  maxSize: 4 * 1024 * 1024,
  sizeCalculation: (_, key) => key.length,
});

const send = (reply: ParserReply) => process.send?.(reply);

const parsers = new Map<Language, Parser>();

async function parserOf(language: Language): Promise<Parser> {
  const known = parsers.get(language);
  if (known) return known;
  send({ kind: "loading" });
  const module = await language.load();
  const parser = "parse" in module ? module.parse : createGrammarParser(module.grammar);
  parsers.set(language, parser);
  send({ kind: "loaded" });
  return parser;
}

async function perform(job: ParserJob): Promise<Results[ParserJob["kind"]]> {
  const { path } = job;
  const language = languageFor(path, job.text);
  if (!language) throw new ToolError("unknown-language", "its kind is not supported");
  const { title } = language;
  const parser = await parserOf(language);
  if (job.kind === "load") return undefined;

  async function outlineOf(text: string): Promise<Outline> {
    const key = `${path}\0${text}`;
    const known = recent.get(key);
    if (known) return known;
    const findings = await parser({ path, text });
    if (!findings) throw new ToolError("file-too-large", "it is past its parser's limits");
    const isOneRow = !text.includes("\n") && /\r./s.test(text);
    const note = findings.note ?? (isOneRow ? "its lines end in CR alone, so it is one row" : undefined);
    const outline = assemble(title, text, { ...findings, note });
    recent.set(key, outline);
    return outline;
  }

  if (job.kind === "outline") {
    const outline = await outlineOf(job.text);
    return pack({ outline, map: formatMap(outline) });
  }
  const sideOf = async (text: string): Promise<Side> => ({
    lines: text.split(/\r?\n/),
    outline: text ? await outlineOf(text) : undefined,
  });
  return compareSides(...(await Promise.all([sideOf(job.before), sideOf(job.text)])));
}

function explain(error: unknown): ToolError {
  if (error instanceof ToolError) return error;
  // Data nested thousands of levels deep overflows a recursive parser.
  if (error instanceof RangeError) return new ToolError("file-too-large", "it is nested too deeply to parse");
  return new ToolError("internal-error", `its parser failed: ${messageOf(error).split("\n", 1)[0]}`);
}

export function main(): void {
  // The yaml library reads the environment for every token, which from the real one takes half of its time.
  process.env = { ...process.env };
  const watch = () => ensureWatchdog(Number(process.argv[2]));
  setTimeout(watch, WATCH_AFTER_MS).unref();
  process.on("disconnect", endProcess);
  process.on("message", async (job: ParserJob) => {
    if (job.text.length > WATCH_AT_ONCE_FROM) watch();
    try {
      send({ kind: "done", result: await perform(job), residentBytes: process.memoryUsage.rss() });
    } catch (error) {
      const { code, message, hint } = explain(error);
      send({ kind: "failed", code, message, hint, residentBytes: process.memoryUsage.rss() });
    }
  });
}
