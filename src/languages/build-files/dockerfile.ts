import type { Declaration, Lead, Parser, ParserProblem } from "../findings.ts";
import { linesWithOffsets } from "../line-index.ts";
import { shorten } from "../signature.ts";
import { type Continuation, nextLogicalLine } from "./continued-lines.ts";

const INSTRUCTION =
  /^(?:add|arg|cmd|copy|entrypoint|env|expose|from|healthcheck|label|maintainer|onbuild|run|shell|stopsignal|user|volume|workdir)$/i;
const DIRECTIVE = /^#\s*(?:syntax|escape|check)\s*=/i;
/** Quoted text is matched too, so that a `<<` within it is passed over. */
const HEREDOC = /(?<=\s\d?)<<(?<dash>-?)(?<quote>["']?)(?<name>[A-Za-z_][\w.-]*)\k<quote>|"(?:[^"\\]|\\.)*"?|'[^']*'?/g;
/** Jinja, Go templates, ERB and m4 make Dockerfiles too. */
const TEMPLATE = /^[ \t]*(?:\{[{%#]|<%|%%|m4_)/m;

const isComment = (line: string) => /^\s*#/.test(line);

function continuationOf(text: string): Continuation {
  const mark = /^(?:#.*\r?\n){0,2}#\s*escape\s*=\s*`/i.test(text.slice(0, 1000)) ? "`" : "\\";
  return {
    unfinished: (line) => (line.trimEnd().endsWith(mark) && !isComment(line) ? line.trimEnd().slice(0, -1) : undefined),
    isTransparent: (line) => isComment(line) || !line.trim(),
  };
}

/** A stage runs from its `FROM` to its last instruction. One with no name goes by its number, as in `COPY --from=0`. */
export const parse: Parser = ({ text }) => {
  const declarations: Declaration[] = [];
  const leads: Lead[] = [];
  const problems: ParserProblem[] = [];
  const lines = linesWithOffsets(text);
  const continuation = continuationOf(text);
  let stage: Declaration | undefined;
  let stages = 0;

  /** Takes the lines of the instruction's here-documents, and gives the offset at which they end. */
  function skipHeredocs(code: string, from: number): number {
    let end = from;
    for (const { groups } of code.matchAll(HEREDOC)) {
      for (let open = groups?.name; open; ) {
        const { done, value } = lines.next();
        if (done) {
          problems.push({ at: from, message: `the here-document ${open} is never closed` });
          return end;
        }
        end = value.start + value.line.length;
        if ((groups?.dash ? value.line.replace(/^\t+/, "") : value.line) === open) open = undefined;
      }
    }
    return end;
  }

  for (let line = nextLogicalLine(lines, continuation); line; line = nextLogicalLine(lines, continuation)) {
    const { code, start } = line;
    const [keyword = "", ...words] = code.trim().split(/\s+/);
    if (!keyword) continue;
    if (isComment(code)) {
      leads.push({ start, end: line.end, role: DIRECTIVE.test(code) ? "comment" : "doc" });
      continue;
    }
    const end = /^(?:run|copy|add|onbuild)$/i.test(keyword) ? skipHeredocs(code, line.end) : line.end;
    const signature = shorten(code);
    if (!INSTRUCTION.test(keyword)) {
      const message = `"${shorten(keyword, 40)}" is no instruction; the line before may lack its backslash`;
      problems.push({ at: start, message });
    }
    if (/^from$/i.test(keyword)) {
      const name = /^as$/i.test(words.at(-2) ?? "") ? words.at(-1) : undefined;
      const shown = name ? signature : `${signature} (stage ${stages})`;
      stage = { kind: "stage", name: shorten(name ?? String(stages), 200), signature: shown, start, end };
      declarations.push(stage);
      stages++;
    } else if (stage) {
      stage.end = end;
    } else if (/^arg$/i.test(keyword)) {
      const name = /^\w{1,200}/.exec(words[0] ?? "")?.[0];
      if (name) declarations.push({ kind: "variable", name, signature, start, end });
    }
  }
  // Another front end may know other instructions.
  if (TEMPLATE.test(text) || /^#\s*syntax\s*=(?!.*docker\/dockerfile)/i.test(text)) {
    for (const problem of problems) problem.doubtful = true;
  }
  return { declarations, leads, problems };
};
