// Pi's own edit, given the same change with three lines of context on each side.
import { createEditToolDefinition } from "@earendil-works/pi-coding-agent";

const CONTEXT_LINES = 3;

/** Puts `typed` in place of the lines `start` to `end` of `shown`, in `content`. Gives undefined if Pi refuses. */
export async function editAsPi(content, shown, [start, end], typed) {
  const join = (lines) => lines.map((line) => `${line}\n`).join("");
  const [above, below] = [
    shown.slice(Math.max(0, start - CONTEXT_LINES), start),
    shown.slice(end, end + CONTEXT_LINES),
  ];
  const edits = [
    { oldText: join([...above, ...shown.slice(start, end), ...below]), newText: join([...above, ...typed, ...below]) },
  ];
  let written;
  const operations = {
    access: async () => {},
    readFile: async () => Buffer.from(content),
    writeFile: async (_path, text) => {
      written = text;
    },
  };
  await createEditToolDefinition("/", { operations })
    .execute("", { path: "file", edits })
    .catch(() => {});
  return written;
}
