import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ToolError } from "../../base/tool-error.ts";
import { type CellOutput, pictureOf, textOfOutput } from "../../notebook/outputs.ts";
import { type Block, type Delivery, type ListBlock, note } from "../../report/blocks.ts";
import { escapeLine } from "../../text/escape.ts";
import { MAX_LINE_CHARS, PAGE } from "../../text/rows.ts";
import { cellsIn } from "../../workspace/cells.ts";
import type { OpenFile } from "../../workspace/files.ts";
import { asCells, usualForm } from "../../workspace/notebooks.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { extend, type PagePart, requestedSpan, withoutRows } from "./page.ts";
import type { ReadRequest } from "./request.ts";
import { readText } from "./text.ts";

const PIECE = new RegExp(`[^]{1,${MAX_LINE_CHARS}}`, "gu");

async function readPicture(
  output: CellOutput,
  request: ReadRequest,
  context: ToolContext,
): Promise<PagePart | undefined> {
  const picture = pictureOf(output);
  if (!picture) return undefined;
  if (!request.named) return withoutRows(request.path, [note(`[To see the picture, give symbol: "${output.id}".]`)]);
  // Hosts check and shrink a picture that they read from a file.
  const folder = mkdtempSync(join(tmpdir(), "pi-hashline-"));
  try {
    writeFileSync(join(folder, "output"), Buffer.from(picture.data, "base64"));
    const image = await context.readImage(join(folder, "output"));
    const said = image?.note ?? `[Its ${picture.mimeType} cannot be shown here.]`;
    return withoutRows(request.path, [note(said)], image && "data" in image ? image : {});
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** An output is no part of the source, so its lines are not rows. */
async function readOutput(output: CellOutput, request: ReadRequest, context: ToolContext): Promise<PagePart> {
  const text = textOfOutput(output);
  const all = (text === "" ? [] : text.split(/\r\n?|\n/)).flatMap((line) => escapeLine(line).match(PIECE) ?? [""]);
  const { start, end } = requestedSpan(request, all.length);
  if (start >= Math.max(1, all.length))
    throw new ToolError("offset-past-end", `Output ${output.id} has ${all.length} lines.`, {
      hint: "Use a smaller offset.",
    });
  let room = PAGE.maxBytes - 200;
  const lines = all.slice(start, Math.min(end, start + PAGE.maxLines - 3)).filter((line) => {
    room -= Buffer.byteLength(line) + 1;
    return room >= 0;
  });
  const list: ListBlock = { kind: "list", lines };
  const endOf = (delivery: Delivery) => start + delivery.countOf(list);
  const tell = (delivery: Delivery) =>
    endOf(delivery) < all.length
      ? `[Lines ${start + 1}-${endOf(delivery)} of ${all.length}. Next: offset=${endOf(delivery) + 1}]`
      : undefined;
  const opening = withoutRows(request.path, [note(`[output ${output.id}]`)]);
  const picture = await readPicture(output, request, context);
  const part = picture ? { ...picture, blocks: [...opening.blocks, ...picture.blocks] } : opening;
  return extend(part, [list, { kind: "tally", about: [list], tell }], (delivery) => ({
    output: lines.slice(0, delivery.countOf(list)).join("\n"),
    continuation: endOf(delivery) < all.length ? { nextOffset: endOf(delivery) + 1 } : null,
  }));
}

/** Reads an .ipynb file as its cells, as its JSON, or one of its outputs. */
export async function readNotebook(request: ReadRequest, json: OpenFile, context: ToolContext): Promise<PagePart[]> {
  const { files, turn } = context;
  const cells = cellsIn(json.version);
  const outputs = typeof cells === "string" ? [] : cells.notebook.cells.flatMap((cell) => cell.outputs);
  const output = outputs.find(({ id }) => id === request.symbol?.replace(/^output /, ""));
  if (output) return [await readOutput(output, request, context)];
  if ((request.notebook ?? usualForm(turn)) === "json") return readText(request, json, context);

  const path = asCells(json.path, files);
  const closing: Block[] = [];
  if (typeof path === "string") closing.push(note(`[Not shown as cells: ${path}.]`));
  else if (!request.offset && !request.symbol) {
    const whole = outputs[0] ? ` symbol:"${outputs[0].id}" shows that output whole;` : "";
    closing.push(note(`[Notebook. A row "[cell: code]" starts a cell;${whole} notebook:"json" shows the JSON.]`));
  }
  const parts = await readText(request, typeof path === "string" ? json : files.load(path), context);
  const form = typeof path === "string" ? {} : { notebook: "cells" as const };
  return parts.map((part, at) => extend(part, at === parts.length - 1 ? closing : [], () => form));
}
