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
}

/** What may stand before a declaration. Docs and attributes belong to it; a plain comment does not. */
export interface Lead extends Extent {
  role: "attribute" | "doc" | "comment";
}

export interface Problem {
  /** An offset into the text. */
  at: number;
  message: string;
  /** The parser is known to report this of valid code too. */
  doubtful?: true;
}

export interface Findings {
  declarations: Declaration[];
  leads?: Lead[];
  problems?: Problem[];
  note?: string;
}

/** Gives `undefined` for a text that is past its limits. */
export type Parser = (source: {
  path: string;
  text: string;
  signal?: AbortSignal;
}) => Findings | undefined | Promise<Findings | undefined>;
