import type { Source } from "../../report/blocks.ts";
import type { TextSource } from "../../search/text/search.ts";
import { isNotebook } from "../../text/paths.ts";
import type { TextFile } from "../../text/text-file.ts";
import type { Files } from "../../workspace/files.ts";
import { inForm, type NotebookForm } from "../../workspace/notebooks.ts";

export interface Loaded extends Source {
  file: TextFile;
}

/** Hits are found in the very version whose rows are shown. */
export function textSourceOf(files: Files, form: NotebookForm): TextSource<Loaded> {
  return {
    load(absolute) {
      const { path, version, isBinary } = files.load(inForm(files.locate(absolute), form, files));
      return isBinary ? undefined : { path, version, file: version.file };
    },
    isReadByName: (path) => (form === "cells" && isNotebook(path)) || files.encodingOf(path) !== undefined,
  };
}
