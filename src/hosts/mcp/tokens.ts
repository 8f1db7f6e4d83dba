// What a text costs a client, without a tokenizer: that would be 30 MB, and each client's is different.

/** Codex takes a token to be this many bytes, whatever the text. */
const BYTES_PER_TOKEN = 4;
/** The sum below falls short by up to 7% on hashes and base64. */
const MARGIN = 1.1;

/** The pieces that tokenizers never join: words, up to three digits, runs of space or of signs, other characters. */
const PIECE = /([A-Z]?[a-z]+|[A-Z]+)|\d{1,3}|([ \t]{2,}|\t| (?=\d))|([!-/:-@[-`{-~]+)|([^\0-\x7f])/gu;
/** Rare in words, and common in random letters, which split into pairs. */
const UNWORDLIKE = /[^aeiouy]{3}|[jqxz]/gi;
const LONGEST_WORD = 16;

function costOfWord(word: string): number {
  if (word.length > LONGEST_WORD) return word.length / 1.8;
  const lettersPerToken = /^[A-Z]{2}/.test(word) ? 2.5 : 6;
  return Math.max(1, word.length / lettersPerToken + 0.8 * (word.match(UNWORDLIKE)?.length ?? 0));
}

function costOfCharacter(character: string): number {
  const bytes = Buffer.byteLength(character);
  if (bytes === 2) return 0.6;
  if (bytes === 4) return 3;
  if (/[\p{sc=Han}\p{sc=Hangul}\u3000-\u30ff\uff00-\uffef]/u.test(character)) return 1.3;
  return /[\p{L}\p{M}]/u.test(character) ? 1 : 2;
}

/** For one line and its line break. It errs upward. */
export function estimateTokens(line: string): number {
  let tokens = 0.5;
  for (const [, word, space, signs, other] of line.matchAll(PIECE)) {
    if (word) tokens += costOfWord(word);
    else if (space) tokens += 1 + Math.floor(space.length / 16);
    else if (signs) tokens += Math.max(1, signs.length * 0.6);
    else tokens += other ? costOfCharacter(other) : 1;
  }
  return Math.max(tokens * MARGIN, (Buffer.byteLength(line) + 1) / BYTES_PER_TOKEN);
}

/** No text of that many tokens, as estimated, is longer. */
export const maxCharactersIn = (tokens: number) => tokens * BYTES_PER_TOKEN;
