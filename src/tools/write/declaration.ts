import { boolean, object, string, text, undeclared } from "../../base/schema.ts";
import { declare, lines } from "../define.ts";

const TO_APPEND = 'To add to a file, edit it with insert_after "end".';

const refuses = {
  append: TO_APPEND,
  "mode=append": TO_APPEND,
  "mode=a": TO_APPEND,
  dry_run: "Leave it out: every call writes.",
};
const inputWith = (retry: typeof boolean) => ({ ...object({ path: string, content: text }, { retry }), refuses });
const [input, strictInput] = [inputWith(boolean), inputWith(undeclared(boolean))];

export const write = declare({
  name: "write",
  snippet: "Create files",
  effect: "changes",
  bulk: "content",
  describe: () => ({ description: "Create or overwrite a file." }),
  input: ({ lenient }) => (lenient ? input : strictInput),
  output: object({ path: string, lines }),
  repair(given) {
    const { content } = given;
    // A list could also be meant as the file's lines.
    const isJson = Array.isArray(content)
      ? /\.json"/i.test(JSON.stringify({ ...given, content: "" }))
      : typeof content === "object";
    return isJson && content !== null ? { ...given, content: `${JSON.stringify(content, null, 2)}\n` } : given;
  },
});
