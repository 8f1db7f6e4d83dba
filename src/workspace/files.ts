import type { BigIntStats } from "node:fs";
import { ToolError } from "../base/tool-error.ts";
import { ABSENT, type Version, versionOf } from "../change/version.ts";
import { detectEncoding } from "../text/detect-encoding.ts";
import { fileError, readWhole } from "../text/disk.ts";
import { UTF8 } from "../text/encoding.ts";
import { escapeLine } from "../text/escape.ts";
import { exists, type FilePath, isWithin, realPathOf, resolveInput, showPath } from "../text/paths.ts";
import { TextFile } from "../text/text-file.ts";
import type { VersionStore } from "./version-store.ts";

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
  /** A path as the caller wrote it. */
  resolve(input: string): FilePath;
  load(path: FilePath): OpenFile;
  /** Like `load`, but a missing file is no error. */
  loadOrAbsent(path: FilePath): OpenFile;
  /** An earlier version, if it is still kept. */
  recall(path: FilePath, id: string): Version | undefined;
}

export interface FilesOptions {
  cwd: string;
  /** If given, every path must lie in one of these folders once symlinks are resolved. */
  roots?: string[] | undefined;
  versions: VersionStore;
  latestOf(key: string): string | undefined;
  /** Told of each file that is not as it last was, in the same step as it is read. */
  onChanged(path: FilePath, before: Version | undefined, after: Version): void;
}

export function createFiles({ cwd, versions, latestOf, onChanged, ...options }: FilesOptions): Files {
  const roots = options.roots?.map((root) => realPathOf(root));
  const show = (absolute: string) => showPath(absolute, cwd);
  const isAllowed = (path: string) => !roots || roots.some((root) => isWithin(root, path));
  const binaries = new WeakSet<Version>();

  /** The one place where a file's bytes become a version. */
  function decode(_path: FilePath, bytes: Buffer): Version {
    const encoding = detectEncoding(bytes);
    const version = versionOf(new TextFile(bytes, encoding ?? UTF8));
    if (!encoding) binaries.add(version);
    return version;
  }

  const recall = (path: FilePath, id: string) =>
    id === ABSENT.id ? ABSENT : versions.get(path.real, id, (bytes) => decode(path, bytes));

  function open(path: FilePath, content: { bytes: Buffer; stats: BigIntStats } | undefined): OpenFile {
    const latest = latestOf(path.real);
    const known = latest === undefined ? undefined : recall(path, latest);
    const isKnown = content && known !== ABSENT && known?.file.bytes.equals(content.bytes);
    const version = known && isKnown ? known : content ? decode(path, content.bytes) : ABSENT;
    if (latest !== undefined && latest !== version.id) onChanged(path, known, version);
    return { path, version, stats: content?.stats, isBinary: binaries.has(version) };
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
    recall,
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
        throw fileError(error, escapeLine(input.slice(0, 200)));
      }
    },
  };
}
