import { lazy } from "../../base/lazy.ts";
import { ToolError } from "../../base/tool-error.ts";
import { type Block, note, warning } from "../../report/blocks.ts";
import { budgetOf } from "../../report/fit.ts";
import { assertRegularFile, MAX_FILE_BYTES } from "../../text/disk.ts";
import type { FilePath } from "../../text/paths.ts";
import { PAGE } from "../../text/rows.ts";
import type { Outcome, ToolContext } from "../../workspace/tool.ts";
import type { FieldsOf, InputOf } from "../define.ts";
import { statExisting } from "../shared/existing-path.ts";
import type { read } from "./declaration.ts";
import { notShown, readLoaded } from "./loaded.ts";
import { ignoredIn, type PagePart, readPage, requestedSpan, windowOf, withoutRows } from "./page.ts";
import { type ReadRequest, requestOf } from "./request.ts";

const MAX_PLACES = 50;

const loadFolderReader = lazy(() => import("./folder.ts"));
const loadRevisionReader = lazy(() => import("./revision.ts"));
const loadHugeReader = lazy(() => import("../../text/huge-file.ts"));

async function readNonText(request: ReadRequest, size: number, context: ToolContext): Promise<PagePart> {
  const { path } = request;
  const image = await context.readImage(path.real);
  if (!image) return notShown(path, size);
  if (!request.named)
    return withoutRows(path, [warning("binary-file", `${path.shown} is an image: read it by itself, as path.`)]);
  return withoutRows(
    path,
    [note(image.note), ...ignoredIn(request, "an image", "offset", "limit", "symbol", "map", "charOffset")],
    "data" in image ? image : {},
  );
}

async function readHuge(request: ReadRequest, size: number, context: ToolContext): Promise<PagePart> {
  const { path, offset = 1 } = request;
  const { readHugeFile } = await loadHugeReader();
  const named = context.files.encodingOf(path.absolute);
  const counted = offset < 0 ? await readHugeFile(path, named, () => undefined, context.signal) : undefined;
  const span = requestedSpan(request, counted?.lineCount ?? 0);
  const end = Math.min(span.end, span.start + PAGE.maxLines);
  const windowFor = (index: number) =>
    index >= span.start && index < end ? windowOf(request, span, index) : undefined;
  const found = await readHugeFile(path, named, windowFor, context.signal);
  if (!found) return readNonText(request, size, context);
  const page = readPage(request, { ...found, path, version: undefined, rowAt: (index) => found.rows.get(index) }, span);
  const why =
    request.map || request.symbol ? [warning("no-map", `${path.shown} is too large for a map or symbols.`)] : [];
  return { ...page, blocks: [...why, ...page.blocks] };
}

async function readPlace(request: ReadRequest, context: ToolContext): Promise<PagePart[]> {
  if (request.rev) return (await loadRevisionReader()).readAtRevision(request, request.rev, context);
  const stats = await statExisting(request.path, context.files);
  if (stats.isDirectory()) return (await loadFolderReader()).readFolder(request, context);
  assertRegularFile(stats, request.path.shown);
  if (stats.size > MAX_FILE_BYTES) return [await readHuge(request, Number(stats.size), context)];
  const open = context.files.load(request.path);
  if (open.isBinary) return [await readNonText(request, open.version.file.bytes.length, context)];
  return readLoaded(request, open, context);
}

/** The parts of one file, once the host's guards have seen that it is read. */
async function screen(
  parts: PagePart[],
  path: FilePath,
  request: ReadRequest,
  context: ToolContext,
): Promise<PagePart[]> {
  if (request.named && path === request.path) return parts;
  const { offset, limit, symbol, rev } = request;
  const given = Object.entries({ offset, limit, symbol, rev }).filter(([, value]) => value);
  const input = { path: path.shown, ...Object.fromEntries(given) };
  const rewritten = await context.screenRead(
    input,
    parts.flatMap(({ blocks }) => blocks),
  );
  if (rewritten === undefined) return parts;
  return [{ ...withoutRows(path, [{ kind: "list", lines: rewritten.split("\n") }]), preface: parts[0]?.preface }];
}

export async function run(input: InputOf<typeof read>, context: ToolContext): Promise<Outcome<FieldsOf<typeof read>>> {
  const places = [input, ...(input.also ?? []).map((path) => ({ path, notebook: input.notebook, rev: input.rev }))];
  if (places.length > MAX_PLACES)
    throw new ToolError("invalid-argument", `A call reads at most ${MAX_PLACES} places, not ${places.length}.`, {
      hint: "Split them over several calls.",
    });
  const parts: PagePart[] = [];
  const failures: ToolError[] = [];
  // One place that cannot be read must not cost a turn for all the others.
  const keepFailure = (error: unknown): [] => {
    if (!(error instanceof ToolError) || error.code === "aborted") throw error;
    failures.push(error);
    return [];
  };
  let isPlain = places.length === 1;
  for (const place of places) {
    try {
      const request = requestOf(place, context.files, place === input);
      for (const [path, ofFile] of Map.groupBy(await readPlace(request, context), (part) => part.path)) {
        parts.push(...(await screen(ofFile, path, request, context).catch(keepFailure)));
        isPlain &&= path === request.path;
      }
    } catch (error) {
      keepFailure(error);
    }
  }
  const [first, ...others] = parts;
  const remarks = failures.map(({ code, message, hint }) => warning(code, hint ? `${message} ${hint}` : message));
  if (!first) {
    const [failure = new ToolError("internal-error", "Nothing was read.")] = failures;
    throw new ToolError(failure.code, failures.map(({ message }) => message).join("\n"), failure);
  }

  const blocks = parts.flatMap(({ path, preface, blocks }, at): Block[] => [
    ...(preface && preface !== parts[at - 1]?.preface ? [note(preface)] : []),
    ...(isPlain || path.real === parts[at - 1]?.path.real ? [] : [{ kind: "file" as const, path }]),
    ...blocks,
  ]);
  return {
    blocks: [...remarks, ...blocks],
    ...(others.length > 0 && { budget: budgetOf(PAGE), evenly: true }),
    value: (delivery) => ({
      ...first.value(delivery),
      ...(others.length > 0 && { also: others.map((part) => part.value(delivery)) }),
    }),
  };
}
