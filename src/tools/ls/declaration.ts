import { atLeast, object, string } from "../../base/schema.ts";
import { declare, folderEntries, listing } from "../define.ts";

const input = object({}, { path: string, glob: string, limit: atLeast(1) });

export const ls = declare({
  name: "ls",
  snippet: "List a folder",
  effect: "looks",
  deferred: true,
  describe: () => ({ description: "List a folder: folders first with /, dotfiles included." }),
  input: () => input,
  output: object({ path: string, entries: folderEntries, ...listing }),
});
