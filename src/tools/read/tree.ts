import { lazy } from "../../base/lazy.ts";
import type { Block } from "../../report/blocks.ts";
import { type FileList, listFiles } from "../../search/files/list.ts";
import type { FilePath } from "../../text/paths.ts";
import type { OpenFile } from "../../workspace/files.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { entriesOf, type FolderEntry } from "../ls/run.ts";
import { noteLinks } from "../shared/search-listing.ts";
import { textSourceOf } from "../shared/text-source.ts";

/** A folder on disk, or in a commit. Paths are absolute. */
export interface Tree {
  entries(): Promise<FolderEntry[]>;
  /** At any depth. */
  files(): Promise<FileList>;
  filesMatching(regex: string): Promise<FileList>;
  load(path: string): Promise<OpenFile>;
  /** Where a search that found nothing has not looked. */
  notesOnNothing(): Promise<Block[]>;
}

const loadTextSearch = lazy(() => import("../../search/text/search.ts"));

export function treeOnDisk(folder: FilePath, context: ToolContext): Tree {
  const [{ files, signal }, root] = [context, folder.absolute];
  return {
    entries: async () => entriesOf(folder, files),
    files: () => listFiles({ root, signal }),
    async filesMatching(pattern) {
      const where = { path: root, isFolder: true, glob: undefined, cwd: files.cwd };
      const query = { ...where, pattern, literal: false, ignoreCase: false, limit: 0, signal };
      const found = await (await loadTextSearch()).searchText(query, textSourceOf(files, "json"));
      return { files: found.files.map(({ path }) => path), problems: found.problems };
    },
    load: async (path) => files.load(files.locate(path)),
    notesOnNothing: () => noteLinks(root, undefined, context),
  };
}
