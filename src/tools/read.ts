import { createArgumentReader } from "../base/arguments.ts";
import { lazy } from "../base/lazy.ts";
import { throwIfAborted } from "../base/tool-error.ts";
import { assertRegularFile, formatSize, MAX_FILE_BYTES } from "../text/disk.ts";
import type { FilePath } from "../text/paths.ts";
import { PAGE } from "../text/rows.ts";
import { statExisting } from "./existing-path.ts";
import { type ReadRequest, readPage, requestedSpan, resultWithoutRows, windowOf } from "./read-page.ts";
import { readText } from "./read-text.ts";
import type { ReadValue, ToolResult } from "./values.ts";
import { formatWarnings, joinLines } from "./warnings.ts";
import type { Call, Workspace } from "./workspace.ts";

const loadFolderLister = lazy(() => import("./ls.ts"));
const loadHugeReader = lazy(() => import("../text/huge-file.ts"));

function parseRequest(input: unknown, workspace: Workspace): ReadRequest {
  const args = createArgumentReader(input);
  const offset = args.integer("offset", 0);
  return {
    path: workspace.resolve(args.required("path")),
    // Pi's own read takes 0 for the first line too.
    offset: offset === 0 ? 1 : offset,
    limit: args.integer("limit", 1),
    charOffset: args.integer("charOffset", 0) ?? 0,
    symbol: args.optional("symbol"),
    bundle: args.choice("bundle", ["local"]) !== undefined,
    map: args.flag("map"),
  };
}

async function readNonText(path: FilePath, size: number, call: Call): Promise<ToolResult<ReadValue>> {
  const image = await call.readImage?.(path.real);
  if (image) return resultWithoutRows(path, image.note, "data" in image ? image : {});
  const message = `${path.shown} is a binary file of ${formatSize(size)}; it is not shown.`;
  return resultWithoutRows(path, "", { warnings: [{ code: "binary-file", message }] });
}

async function readHuge(request: ReadRequest, size: number, call: Call): Promise<ToolResult<ReadValue>> {
  const span = requestedSpan(request);
  const end = Math.min(span.end, span.start + PAGE.maxLines);
  const windowFor = (index: number) => (index >= span.start && index < end ? windowOf(request, index) : undefined);
  const found = await (await loadHugeReader()).readHugeFile(request.path, windowFor, call.signal);
  if (!found) return readNonText(request.path, size, call);
  const page = readPage(request, { ...found, rowAt: (index) => found.rows.get(index) }, span);
  if (request.map || request.symbol !== undefined) {
    page.value.warnings.push({ code: "no-map", message: `${request.path.shown} is too large for a map or symbols.` });
  }
  return page;
}

export async function run(input: unknown, workspace: Workspace, call: Call): Promise<ToolResult<ReadValue>> {
  const request = parseRequest(input, workspace);
  const { path } = request;
  // In the file's queue, so that a read sent right after an edit or a write shows its outcome.
  const result = await workspace.queue(path.real, async () => {
    throwIfAborted(call.signal);
    const stats = await statExisting(path, workspace);
    if (stats.isDirectory()) {
      const { text, value } = (await loadFolderLister()).listFolder(path, workspace, request.limit);
      return resultWithoutRows(path, text, { entries: value.entries });
    }
    assertRegularFile(stats, path.shown);
    if (stats.size > MAX_FILE_BYTES) return readHuge(request, Number(stats.size), call);
    const { bytes, snapshot } = workspace.load(path);
    return snapshot ? readText(request, snapshot, workspace, call) : readNonText(path, bytes.length, call);
  });
  // A warning says why this is not what was asked for, so it comes first.
  return { ...result, text: joinLines(...formatWarnings(result.value.warnings), result.text) };
}
