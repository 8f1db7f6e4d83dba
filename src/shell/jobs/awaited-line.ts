import { StringDecoder } from "node:string_decoder";
import { createContext, Script } from "node:vm";
import { stripTerminalCodes } from "../../text/terminal.ts";

const MAX_MATCH_MS = 1000;
/** Of a line that a chunk ends in, this much is matched again with the next. */
const MAX_CARRIED_CHARS = 4096;
const TEST = new Script("pattern.test(text)");

function patternOf(source: string): RegExp | undefined {
  try {
    return new RegExp(source, "im");
  } catch {
    return undefined;
  }
}

/** Watches output for a line that matches a regex, or that holds its very text, as in "listening (port 80)". */
export class AwaitedLine {
  readonly source: string;
  outcome: "found" | "too slow" | undefined;
  readonly #scope;
  readonly #decoder = new StringDecoder();
  #carried = "";

  constructor(source: string) {
    this.source = source;
    this.#scope = createContext({ pattern: patternOf(source) });
  }

  see(chunk: Buffer): void {
    const text = this.#carried + this.#decoder.write(chunk);
    this.#carried = text.slice(text.lastIndexOf("\n") + 1).slice(-MAX_CARRIED_CHARS);
    this.peek(text);
  }

  /** Looks at text that `see` may yet be given. */
  peek(raw: string): void {
    if (this.outcome || !raw) return;
    const text = stripTerminalCodes(raw);
    try {
      const isFound =
        text.toLowerCase().includes(this.source.toLowerCase()) ||
        (this.#scope.pattern && TEST.runInContext(Object.assign(this.#scope, { text }), { timeout: MAX_MATCH_MS }));
      if (isFound) this.outcome = "found";
    } catch {
      this.outcome = "too slow";
    }
  }
}
