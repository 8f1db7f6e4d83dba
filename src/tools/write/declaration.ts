import { object, string, text } from "../../base/schema.ts";
import { declare, lines } from "../define.ts";

const TO_APPEND = 'To add to a file, edit it with insert_after "end".';

const input = {
  ...object({ path: string, content: text }),
  refuses: {
    append: TO_APPEND,
    "mode=append": TO_APPEND,
    "mode=a": TO_APPEND,
    dry_run: "Leave it out: every call writes.",
  },
};

export const write = declare({
  name: "write",
  snippet: "Create files",
  effect: "changes",
  describe: () => ({ description: "Create or overwrite a whole file." }),
  input: () => input,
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
