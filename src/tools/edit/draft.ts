import { ToolError } from "../../base/tool-error.ts";
import type { Splice } from "../../change/splice.ts";
import { Locator, type Reference } from "../../ledger/locator.ts";
import { meaningsOf } from "../../ledger/meanings.ts";
import type { Outline, OutlineSymbol } from "../../outline/types.ts";
import type { WarningBlock } from "../../report/blocks.ts";
import type { FilePath } from "../../text/paths.ts";
import { spansOf, withoutSpans } from "../../text/rows.ts";
import { emptyFile, type Span, type TextFile } from "../../text/text-file.ts";
import type { OpenFile } from "../../workspace/files.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { outlineOf } from "../shared/structure.ts";
import { type AnchorField, type Operation, referenceOf } from "./operations.ts";

/** One file of a call, and what is planned for it so far. */
export class Draft {
  readonly open: OpenFile;
  readonly path: FilePath;
  readonly file: TextFile;
  readonly context: ToolContext;
  readonly locator: Locator;
  readonly splices: Splice[] = [];
  readonly warnings: WarningBlock[] = [];
  /** See `FileChange`. */
  readonly foreign: string[] = [];
  /** The declarations that leave it. The blank lines that go with them are known only once all are. */
  readonly departed: { span: Span; item: number }[] = [];
  /** The splices that replace a symbol. */
  readonly symbolSplices = new Map<Splice, OutlineSymbol>();
  /** The splices that hold old lines at another depth, each with where those were. They keep their anchors. */
  readonly reindented = new Map<Splice, number>();
  replacements = 0;
  copiedBytes = 0;
  #inContext: Span[] | undefined;
  #outline: Promise<Outline | string> | undefined;

  constructor(open: OpenFile, context: ToolContext) {
    if (open.isBinary)
      throw new ToolError("binary-file", `${open.path.shown} is a binary file.`, {
        hint: "Change it with a program made for its format.",
      });
    this.open = open;
    this.path = open.path;
    this.file = open.stats ? open.version.file : emptyFile(context.files.encodingOf(open.path.absolute));
    this.context = context;
    this.locator = new Locator(this.file, context.seen(open.path), context.policy);
  }

  /** From a parse of this very version. A string says why there is none. */
  outline(): Promise<Outline | string> {
    this.#outline ??= outlineOf(this.path, this.file, this.context, { useDisk: false });
    return this.#outline;
  }

  /** Whether the model has all of these lines, to their ends. */
  hasInContext({ start, end }: Span): boolean {
    const { seen } = this.locator;
    this.#inContext ??= withoutSpans(seen.inContext, spansOf(seen.clippedAmong(seen.inContext)));
    return withoutSpans([{ start, end }], this.#inContext).length === 0;
  }

  warnOnce(warning: WarningBlock): void {
    if (!this.warnings.some(({ code }) => code === warning.code)) this.warnings.push(warning);
  }

  /** The index at which lines go that are to follow an anchor. Undefined if it does not hold: the locator knows why. */
  after(operation: Operation, field: AnchorField): number | undefined {
    const anchor = referenceOf(operation, field, this.locator, this.context.policy, "0", "end");
    if (typeof anchor === "string") return anchor === "0" ? 0 : this.file.lineCount;
    if (this.#standsAboveShownLine(anchor)) this.locator.located.set(anchor, anchor.line - 1);
    const index = this.locator.located.get(anchor) ?? this.locator.line(anchor);
    return index === undefined ? undefined : index + 1;
  }

  /** To insert before a search hit, a model names the number above it. The hit then proves the place. */
  #standsAboveShownLine(anchor: Reference): boolean {
    const {
      file,
      locator: { seen },
    } = this;
    const { line, hash, start, pin } = anchor;
    if (hash !== undefined || pin || line >= file.lineCount || meaningsOf({ line }, seen, file).length > 0)
      return false;
    const [hit] = meaningsOf({ line: line + 1 }, seen, file);
    const below = new Locator(file, seen, this.context.policy).line({ line: line + 1, label: "" });
    const isAsItWas = hit && seen.changedWithin({ start: line - 1, end: line + 1 }, hit.version).length === 0;
    return below === line && isAsItWas === true && this.locator.fitsAt({ line, start }, line - 1);
  }

  range(operation: Operation, first: AnchorField, last: AnchorField): Span | undefined {
    const { locator, context } = this;
    const start = referenceOf<never>(operation, first, locator, context.policy);
    const given = first === last ? start : referenceOf(operation, last, locator, context.policy, "end");
    const end: Reference = given === "end" ? { line: this.file.lineCount, label: given, isEnd: true } : given;
    const isOneLine = end.label === start.label;
    if (isOneLine) operation.references[last] = start;
    const span = locator.span(start, isOneLine ? start : end);
    if (span !== "reversed") return span;
    throw new ToolError("invalid-edit-variant", `The range from line ${start.line} to line ${end.line} is reversed.`, {
      hint: "Swap start_anchor and end_anchor.",
    });
  }
}
