/** Offsets into the text; `end` is exclusive. */
export interface Extent {
  start: number;
  end: number;
}

/** A symbol as a parser reports it, before it is nested and given its leading lines. */
export interface Declaration extends Extent {
  kind: string;
  name: string;
  owner?: string;
  /** Where the name stands. The signature is cut from around it, unless one is given. */
  nameAt?: number;
  signature?: string;
  /** A scanner says whether it ends with brackets that surely pair. If not, any problem within it makes it unsure. */
  enclosed?: boolean;
  /** No range would hold all of it and nothing else. */
  unsure?: true;
}

/** What may stand before a declaration. Docs and attributes belong to it; a plain comment does not. */
export interface Lead extends Extent {
  role: "attribute" | "doc" | "comment";
}

export interface ParserProblem {
  /** An offset into the text. */
  at: number;
  /** Where the code that could not be read ends, if that is known. */
  end?: number;
  message: string;
  /** The symbols were found by other means, which this did not disturb. */
  harmless?: true;
  /** The parser knew where to go on after it, so only its own lines are in doubt. */
  confined?: true;
  /** The parser is known to report this of valid code too. */
  doubtful?: true;
}

export interface Findings {
  declarations: Declaration[];
  leads?: Lead[];
  problems?: ParserProblem[];
  note?: string;
}

/** Gives `undefined` for a text that is past its limits. */
export type Parser = (source: {
  path: string;
  text: string;
  signal?: AbortSignal;
}) => Findings | undefined | Promise<Findings | undefined>;
