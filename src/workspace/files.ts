import type { BigIntStats } from "node:fs";
import { ToolError } from "../base/tool-error.ts";
import { ABSENT, type Version, versionOf } from "../change/version.ts";
import { detectEncoding } from "../text/detect-encoding.ts";
import { type DiskContent, fileError, readWhole } from "../text/disk.ts";
import { UTF8 } from "../text/encoding.ts";
import { escapeLine } from "../text/escape.ts";
import { compileFileGlob } from "../text/glob.ts";
import {
  exists,
  expandPath,
  type FilePath,
  isWithin,
  ledgerKeyOf,
  realPathOf,
  resolveInput,
  showPath,
} from "../text/paths.ts";
import { overtakenError } from "../text/safe-write.ts";
import { hasSecretName } from "../text/secrets.ts";
import { TextFile } from "../text/text-file.ts";
import { asJson, cellsIn } from "./cells.ts";
import type { VersionStore } from "./versions/store.ts";

/** A file as it was just read. */
export interface OpenFile {
  path: FilePath;
  version: Version;
  /** Undefined if it does not exist. */
  stats: BigIntStats | undefined;
  isBinary: boolean;
}

/** A tool's way to the disk, within the host's roots. It cannot write. */
export interface Files {
  cwd: string;
  show(absolute: string): string;
  allows(absolute: string): boolean;
  locate(absolute: string): FilePath;
  /** The encoding that the settings name for a file. */
  encodingOf(absolute: string): string | undefined;
  /** A path as the caller wrote it. */
  resolve(input: string): FilePath;
  load(path: FilePath): OpenFile;
  /** Like `load`, but a missing file is no error. */
  loadOrAbsent(path: FilePath): OpenFile;
  /** An earlier version, if it is still kept. */
  recall(path: FilePath, id: string): Version | undefined;
  /** Where a file is now that is known to have moved from this real path. */
  movedTo(real: string): string | undefined;
}

export interface FilesOptions {
  cwd: string;
  /** If given, every path must lie in one of these folders once symlinks are resolved. */
  roots?: string[] | undefined;
  encodings: Record<string, string>;
  versions: VersionStore;
  latestOf(key: string): string | undefined;
  movedTo: Files["movedTo"];
  /** Told of each file that has no record, in the same step as it is read. */
  onNew(path: FilePath, version: Version): void;
  /** Told of each file that is not as it last was, in the same step as it is read. */
  onChanged(path: FilePath, before: Version | undefined, after: Version): void;
}

/** Gives the encoding for an absolute path. As in .gitattributes, the last glob that fits decides. */
function compileEncodings(byGlob: Record<string, string>, cwd: string): (path: string) => string | undefined {
  const rules = Object.entries(byGlob).map(([glob, name]) => ({
    fits: compileFileGlob(glob, cwd, realPathOf(cwd)),
    name,
  }));
  return (path) => rules.findLast(({ fits }) => fits(path))?.name;
}

export function createFiles({ cwd, versions, latestOf, onNew, onChanged, ...options }: FilesOptions): Files {
  const roots = options.roots?.map((root) => realPathOf(root));
  const show = (absolute: string) => showPath(absolute, cwd);
  const isAllowed = (path: string) => !roots || roots.some((root) => isWithin(root, path));
  const encodingOf = compileEncodings(options.encodings, cwd);
  const binaries = new WeakSet<Version>();

  /** The one place where a file's bytes become a version. */
  function decode(path: FilePath, bytes: Buffer): Version {
    const encoding = path.cells ? UTF8 : detectEncoding(bytes, encodingOf(path.real) ?? encodingOf(path.absolute));
    const version = versionOf(new TextFile(bytes, encoding ?? UTF8));
    if (!encoding) binaries.add(version);
    return version;
  }

  const recall = (path: FilePath, id: string) =>
    id === ABSENT.id ? ABSENT : versions.get(ledgerKeyOf(path), id, (bytes) => decode(path, bytes));

  function open(path: FilePath, content: DiskContent | undefined): OpenFile {
    if (path.absolute !== path.real && hasSecretName(path.absolute)) versions.withhold(path.real);
    const latest = latestOf(ledgerKeyOf(path));
    const known = latest === undefined ? undefined : recall(path, latest);
    const version = path.cells ? viewOf(path, content) : reuse(known, path, content);
    if (latest === undefined) onNew(path, version);
    else if (latest !== version.id) onChanged(path, known, version);
    return { path, version, stats: content?.stats, isBinary: binaries.has(version) };
  }

  function reuse(known: Version | undefined, path: FilePath, content: DiskContent | undefined): Version {
    if (!content) return ABSENT;
    return known && known !== ABSENT && known.file.bytes.equals(content.bytes) ? known : decode(path, content.bytes);
  }

  function viewOf(path: FilePath, content: DiskContent | undefined): Version {
    const cells = cellsIn(open(asJson(path), content).version);
    // It had cells a moment ago, when this path was made.
    if (typeof cells === "string") throw overtakenError(path);
    return cells.view;
  }

  function locate(absolute: string): FilePath {
    const shown = show(absolute);
    const outside = () =>
      new ToolError("outside-roots", `${shown} is outside the allowed folders, or links to a place that is.`, {
        hint: `Use a path within ${escapeLine(roots?.join(", ") ?? "")}.`,
      });
    let real: string;
    try {
      real = realPathOf(absolute);
    } catch (error) {
      // The kind of error would tell what lies outside.
      throw isAllowed(absolute) ? fileError(error, shown) : outside();
    }
    if (!isAllowed(real)) throw outside();
    return { absolute, real, shown };
  }

  return {
    cwd,
    show,
    locate,
    encodingOf,
    recall,
    movedTo: options.movedTo,
    load: (path) => open(path, readWhole(path)),
    loadOrAbsent: (path) => open(path, exists(path.real) ? readWhole(path) : undefined),

    allows(absolute) {
      try {
        return !roots || isAllowed(realPathOf(absolute));
      } catch {
        // Nobody can tell where it leads.
        return false;
      }
    },

    resolve(input) {
      try {
        return locate(resolveInput(input, cwd));
      } catch (error) {
        // Names that look alike would tell what lies outside.
        if (roots && error instanceof ToolError && error.code === "ambiguous-match") locate(expandPath(input, cwd));
        throw fileError(error, escapeLine(input.slice(0, 200)));
      }
    },
  };
}
