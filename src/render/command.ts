import { createBashToolDefinition, formatSize, type ToolRenderers } from "@earendil-works/pi-coding-agent";
import { describeJobCall } from "../base/jobs.ts";
import { layOut } from "./drawing.ts";
import { contentText, type Fields, fieldsOf, printable, stringOf } from "./fields.ts";
import { createView, cut, wrap } from "./layout.ts";
import { clean, createPen, linesOf, type Pen } from "./pen.ts";

/** A command is what the person must be able to check, so it gets more than the one line of other calls. */
const COMMAND_LINES = 4;

/** What Pi says of its own truncation, which no longer holds once the whole output was read back. */
function truncationOf({ truncation, fullOutputPath, fullOutputError, bashContextGuard }: Fields) {
  if (fieldsOf(bashContextGuard).restored) return {};
  const { truncated, truncatedBy, outputLines, totalLines } = fieldsOf(truncation);
  return {
    truncation: { truncated, truncatedBy, outputLines: clean(outputLines), totalLines: clean(totalLines) },
    fullOutputPath: clean(fullOutputPath) || undefined,
    fullOutputError: clean(fullOutputError) || undefined,
  };
}

function describeCompaction(pen: Pen, { rtkCompaction, bashContextGuard }: Fields, notice: string): string {
  const { filter = "none", originalBytes, outputBytes } = fieldsOf(rtkCompaction);
  const { trimmed, totalLines, originalPath, saveError } = fieldsOf(bashContextGuard);
  const [before, after] = [originalBytes, outputBytes].map((bytes) => formatSize(Number(bytes)));
  const facts = [
    filter !== "none" && `Filtered (${clean(filter)}) from ${before} to ${after}.`,
    trimmed && `Cut from ${clean(totalLines)} lines.`,
  ].filter(Boolean);
  if (facts.length === 0 || saveError) return pen.paint("warning", notice);
  return pen.paint(trimmed ? "warning" : "muted", `${facts.join(" ")} Full output: ${clean(originalPath)}`);
}

/** Pi's own renderer draws the output, for its live tail and its clock. We clean what goes in, and add what we removed. */
export function createCommandRenderers(prompt: string): ToolRenderers {
  const stock = createBashToolDefinition(".") as ToolRenderers;
  return {
    renderShell: "default",

    renderCall(args, theme, context) {
      // This starts the clock.
      stock.renderCall?.({}, theme, { ...context, lastComponent: undefined });
      const pen = createPen(theme, context.cwd);
      const fields = fieldsOf(args);
      const { command, timeout, background, until, job } = fields;
      const lines = linesOf(stringOf(command) || (describeJobCall(fields) ?? "…"));
      const terms = [
        !job && (until ? `background, until ${clean(until)}` : background && "background"),
        timeout && `${job ? "up to" : "timeout"} ${clean(timeout)}s`,
      ].filter(Boolean);
      const suffix = terms.length > 0 ? pen.paint("muted", ` (${terms.join(", ")})`) : "";
      const rows = (limit: number) =>
        lines.slice(0, limit).map((line, at) => ({
          gutter: pen.bold("toolTitle", (at === 0 ? prompt : "").padEnd(prompt.length + 1)),
          text: pen.bold("toolTitle", line) + (at === lines.length - 1 ? suffix : ""),
        }));
      return createView((width) =>
        layOut({ size: lines.length, rows, preview: COMMAND_LINES }, [], pen, context, width),
      );
    },

    renderResult(result, options, theme, context) {
      const details = fieldsOf(result.details);
      const text = printable(contentText(result.content));
      const notice = printable(stringOf(fieldsOf(details.bashContextGuard).notice));
      const output = stock.renderResult?.(
        {
          content: [{ type: "text", text: notice ? text.replace(`\n[${notice}]`, "") : text }],
          details: truncationOf(details),
        },
        options,
        theme,
        { ...context, lastComponent: undefined },
      );
      const note = notice && describeCompaction(createPen(theme, context.cwd), details, notice);
      return createView((width) => [
        ...(output?.render(width) ?? []).map((line) => cut(line, width)),
        ...(note ? wrap({ text: note }, width) : []),
      ]);
    },
  };
}
