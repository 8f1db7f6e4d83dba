/** Lines count from 1, and both ends belong to the range. */
export interface LineRange {
  startLine: number;
  endLine: number;
}

export interface OutlineSymbol extends LineRange {
  kind: string;
  name: string;
  signature: string;
  children: OutlineSymbol[];
  /** The type that it belongs to without being written inside it, as `Server` in Go's `func (s *Server) Start`. */
  owner?: string;
  /** Its first or last line also holds other code, which replacing its lines would remove. */
  sharesLines?: true;
  /** The parser could not tell where it starts or ends, so nothing may be replaced or moved by this range. */
  unsure?: true;
}

export interface SyntaxProblem {
  line: number;
  message: string;
  /** The parser is known to report this of valid code too. */
  doubtful?: true;
  /** The symbols were found by other means, which this did not disturb. */
  harmless?: true;
}

export interface Outline {
  language: string;
  symbols: OutlineSymbol[];
  /** Symbols may be missing. An error that cannot have hidden one does not count. */
  partial: boolean;
  /** Where they may be missing, in file order. Only a partial outline has any. */
  doubtfulLines?: LineRange[];
  /** A fact about the whole file, such as a table's row count. */
  note?: string;
  /** In file order. */
  problems?: SyntaxProblem[];
}

export interface SymbolMatch {
  symbol: OutlineSymbol;
  parentName?: string;
  /** The shortest selector that finds exactly this symbol. */
  selector: string;
}
