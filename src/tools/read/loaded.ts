import { lazy } from "../../base/lazy.ts";
import { warning } from "../../report/blocks.ts";
import { formatSize } from "../../text/disk.ts";
import { type FilePath, isNotebook } from "../../text/paths.ts";
import type { OpenFile } from "../../workspace/files.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { type PagePart, withoutRows } from "./page.ts";
import type { ReadRequest } from "./request.ts";
import { readText } from "./text.ts";

const loadNotebookReader = lazy(() => import("./notebook.ts"));

export const notShown = (path: FilePath, size: number) =>
  withoutRows(path, [
    warning("binary-file", `${path.shown} is a binary file of ${formatSize(size)}; it is not shown.`),
  ]);

/** Reads a text file or a notebook that is in memory. */
export async function readLoaded(request: ReadRequest, open: OpenFile, context: ToolContext): Promise<PagePart[]> {
  if (!isNotebook(open.path.absolute)) return readText(request, open, context);
  const parts = await (await loadNotebookReader()).readNotebook(request, open, context);
  return parts.map((part) => ({ ...part, path: request.path }));
}
