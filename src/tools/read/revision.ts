// A file or folder as it is in a git commit. The ledger never learns of it, so it is no proof for any edit.
import { statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { ToolError } from "../../base/tool-error.ts";
import { type Version, versionOf } from "../../change/version.ts";
import { type Delivery, note } from "../../report/blocks.ts";
import { type Commit, openCommit, type TreeEntry } from "../../search/files/commit.ts";
import { detectEncoding } from "../../text/detect-encoding.ts";
import { formatSize, MAX_FILE_BYTES } from "../../text/disk.ts";
import { UTF8 } from "../../text/encoding.ts";
import { escapeLine } from "../../text/escape.ts";
import { type FilePath, realPathOf } from "../../text/paths.ts";
import type { AnchoredLine } from "../../text/rows.ts";
import { TextFile } from "../../text/text-file.ts";
import { cellsIn } from "../../workspace/cells.ts";
import type { Files, OpenFile } from "../../workspace/files.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { readFolder } from "./folder.ts";
import { notShown, readLoaded } from "./loaded.ts";
import { type PagePart, type PlaceValue, withoutRows } from "./page.ts";
import type { ReadRequest } from "./request.ts";
import type { Tree } from "./tree.ts";

const short = (id: string) => id.slice(0, 10);

/** What is a link today may have been a file, so only the folders above it are resolved. */
function placeOf({ absolute, real }: FilePath, files: Files): string {
  const isFolder = statSync(real, { throwIfNoEntry: false })?.isDirectory();
  const folder = realPathOf(dirname(absolute));
  return isFolder || !files.allows(folder) ? real : join(folder, basename(absolute));
}

async function missing(path: FilePath, place: string, at: string, commit: Commit, files: Files): Promise<ToolError> {
  const [deletion, all] = await Promise.all([commit.lastChangeTo(place), commit.filesUnder(commit.top)]);
  const namesakes = all.map((entry) => entry.path).filter((one) => basename(one) === basename(place));
  const near = namesakes.filter(files.allows).slice(0, 4).map(files.show);
  const hints = [
    ...(near.length > 0 ? [`Of that name there is ${near.join(", ")}.`] : []),
    ...(deletion ? [`It was gone by then: rev "${short(deletion)}^" has it last.`] : []),
  ];
  const hint = hints.join(" ") || "If it has moved since, give its old path. Else leave out rev.";
  return new ToolError("file-not-found", `${path.shown} does not exist at ${at}.`, { hint });
}

async function loadEntry(path: FilePath, entry: TreeEntry, commit: Commit, files: Files): Promise<OpenFile> {
  if (entry.size > MAX_FILE_BYTES)
    throw new ToolError("file-too-large", `${path.shown} is over ${formatSize(MAX_FILE_BYTES)} in that commit.`, {
      hint: "Use git show in the shell.",
    });
  const bytes = await commit.contentOf(entry);
  const encoding = detectEncoding(bytes, files.encodingOf(path.absolute));
  return { path, version: versionOf(new TextFile(bytes, encoding ?? UTF8)), stats: undefined, isBinary: !encoding };
}

function treeOf(folder: FilePath, place: string, commit: Commit, files: Files): Tree {
  const asGiven = (path: string) => join(folder.absolute, relative(place, path));
  return {
    entries: async () =>
      (await commit.entriesIn(place)).map(({ path, kind }) => ({
        name: basename(path),
        type: kind === "dir" || kind === "submodule" ? "dir" : "file",
      })),
    files: async () => ({ files: (await commit.filesUnder(place)).map(({ path }) => asGiven(path)), problems: [] }),
    filesMatching: async (pattern) => ({
      files: (await commit.filesMatching(place, pattern)).map(asGiven),
      problems: [],
    }),
    async load(absolute) {
      const path = { absolute, real: join(place, relative(folder.absolute, absolute)), shown: files.show(absolute) };
      const entry = await commit.entryAt(path.real);
      if (!entry) throw new ToolError("file-not-found", `${path.shown} has a name that is not valid UTF-8`);
      return loadEntry(path, entry, commit, files);
    },
    notesOnNothing: async () => [],
  };
}

/** The disk, as far as a notebook's reader can tell. */
function filesHolding(open: OpenFile, files: Files): Files {
  const viewOf = (json: Version) => {
    const cells = cellsIn(json);
    return typeof cells === "string" ? json : cells.view;
  };
  const load = (path: FilePath) => ({ ...open, path, version: path.cells ? viewOf(open.version) : open.version });
  return { ...files, load, loadOrAbsent: load };
}

async function readEntry(request: ReadRequest, entry: TreeEntry, commit: Commit, context: ToolContext) {
  const [{ path }, { files }] = [request, context];
  if (entry.kind === "dir") return readFolder(request, context, treeOf(path, entry.path, commit, files));
  if (entry.kind === "submodule")
    throw new ToolError("not-a-regular-file", `${path.shown} is a submodule in that commit, at ${entry.id}.`, {
      hint: "Check it out, and give that as rev.",
    });
  const open = await loadEntry(path, entry, commit, files);
  if (entry.kind === "link") {
    const target = escapeLine(open.version.file.decode());
    throw new ToolError("not-a-regular-file", `${path.shown} is a symlink to ${target} in that commit.`, {
      hint: "Read that path at the same rev.",
    });
  }
  if (open.version.lineCount === 0 && !open.isBinary) return [withoutRows(path, [note("[Empty file.]")])];
  // The host's reader would show today's picture.
  if (open.isBinary) return [notShown(path, entry.size)];
  return readLoaded(request, open, { ...context, files: filesHolding(open, files) });
}

const withoutAnchors = (lines: AnchoredLine[]) => lines.map((line) => ({ ...line, hash: "", anchor: "" }));

/** Blocks are changed in place, since tallies and values know them by identity. */
function cutLoose(part: PagePart, rev: string): PagePart {
  for (const block of part.blocks) {
    if (block.kind === "rows") block.source = { path: block.source.path, version: undefined, isPast: true };
    if (block.kind === "map" || block.kind === "list") block.of = undefined;
  }
  function value(delivery: Delivery): PlaceValue {
    const { lines, bundle, ...rest } = part.value(delivery);
    const used = bundle?.map((one) => ({ ...one, lines: withoutAnchors(one.lines) }));
    return { ...rest, lines: withoutAnchors(lines), ...(used && { bundle: used }), rev };
  }
  return { ...part, value };
}

export async function readAtRevision(
  request: ReadRequest,
  revision: string,
  context: ToolContext,
): Promise<PagePart[]> {
  const [{ path }, { files, signal }] = [request, context];
  const place = placeOf(path, files);
  const commit = await openCommit({ revision, path: place, shown: path.shown, allows: files.allows, signal });
  const at = commit.id.startsWith(revision) ? short(revision) : `${escapeLine(revision)} (${short(commit.id)})`;
  const entry = await commit.entryAt(place);
  if (!entry) throw await missing(path, place, at, commit, files);
  const parts = (await readEntry(request, entry, commit, context)).map((part) => cutLoose(part, commit.id));
  const preface = `[As at ${at}, not as on disk. These line numbers are not anchors: to edit, read without rev.]`;
  return parts.map((part) => ({ ...part, preface }));
}
