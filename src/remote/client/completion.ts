// What `/` and `@` offer. Files come from the server: those of this machine are not the session's.
import { type CommandLabel, OWN_COMMANDS, serverCommands } from "./commands.ts";
import type { Remote } from "./remote.ts";

const COMMAND = /^\/[^\s/]*$/;
const MENTION = /(?:^|[\s(])(@(?:"[^"\n]*|[^\s"]*))$/;
const REST_OF_WORD = /^[^\s,;)"]*"?/;

export interface Suggestion {
  label: string;
  description?: string;
  /** What takes the place of the prefix. */
  value: string;
}

export interface Completion {
  /** The text before the cursor that a suggestion replaces. */
  prefix: string;
  items: Suggestion[];
}

function mention(path: string): Suggestion {
  const quote = /\s/.test(path) ? '"' : "";
  // A folder is left open, so that completion goes on inside it.
  return { label: path, value: `@${quote}${path}${path.endsWith("/") ? "" : `${quote} `}` };
}

function matching(commands: CommandLabel[], typed: string): Suggestion[] {
  const rank = ({ name }: CommandLabel) => (name === typed ? 0 : name.startsWith(typed) ? 1 : 2);
  return commands
    .filter(({ name }) => name.toLowerCase().includes(typed.toLowerCase()))
    .sort((a, b) => rank(a) - rank(b))
    .map(({ name, description }) => ({ label: `/${name}`, description, value: `/${name} ` }));
}

/** How much of the text after the cursor a suggestion replaces too. */
export function replacedAfter(after: string, { value }: Pick<Suggestion, "value">): number {
  const { length } = REST_OF_WORD.exec(after)?.[0] ?? "";
  return length + Number(value.endsWith(" ") && after[length] === " ");
}

/** Gives the suggestions for the text before the cursor. Where the server has none to give, there are fewer. */
export function createCompleter(remote: Remote): (before: string) => Promise<Completion | undefined> {
  let known: { epoch: number; commands: Promise<CommandLabel[]> } | undefined;

  return async (before) => {
    const { epoch, connection } = remote.view();
    if (connection !== "connected") return undefined;
    if (COMMAND.test(before)) {
      if (known?.epoch !== epoch) known = { epoch, commands: serverCommands(remote).catch(() => []) };
      const items = matching([...OWN_COMMANDS, ...(await known.commands)], before.slice(1));
      return items.length > 0 ? { prefix: before, items } : undefined;
    }
    const prefix = MENTION.exec(before)?.[1];
    if (!prefix) return undefined;
    const found = await remote.askServer("files", { query: prefix.replace(/^@"?/, "") }).catch(() => undefined);
    return found?.paths.length ? { prefix, items: found.paths.map(mention) } : undefined;
  };
}
