import type { Token } from "../scanner/tokens.ts";

const words = (list: string) => new Set(list.split(" "));

const TYPES = words("void char short int long float double signed unsigned bool _Bool auto wchar_t");
const TYPE_KEYS = words("class struct union enum");
const QUALIFIERS = words(
  "static extern inline const volatile constexpr consteval constinit mutable register typedef thread_local virtual " +
    "friend typename restrict export _Thread_local _Noreturn",
);
/** Words before parentheses that hold no parameters. */
const NO_NAMES = words(
  "decltype typeof alignas _Alignas alignof sizeof noexcept throw requires explicit asm _Atomic _Pragma static_assert " +
    "_Static_assert __attribute__ __attribute __declspec __asm__ __asm __typeof__ __typeof __pragma",
);
/** What may follow a function's parameters. */
export const TRAILERS = words("const volatile noexcept throw override final try requires asm");

/** The name that a declaration declares. */
export interface Named {
  name: string;
  nameAt: number;
  owner?: string;
  /** Set for a function. */
  parameters?: Token;
  /** Nothing before the name could be its type, as in a constructor or a macro's call. */
  isBare?: boolean;
}

/** Without a preprocessor, a macro is known only by how it is spelled. */
export function looksLikeMacro(word: string | undefined): boolean {
  return /^(?:_*[A-Z][A-Z0-9_]+$|__\w|_[A-Z][a-z]\w*_$)/.test(word ?? "");
}

export function isName(token: Token | undefined): token is Token & { type: "word" } {
  if (token?.type !== "word") return false;
  return (
    ![TYPES, QUALIFIERS, NO_NAMES].some((set) => set.has(token.text)) && !/^(?:struct|union|enum)$/.test(token.text)
  );
}

export function startsType({ text }: Token): boolean {
  return TYPES.has(text) || QUALIFIERS.has(text) || TYPE_KEYS.has(text);
}

/** Whether `head[at]` is a plain name with a type before it, so that a macro after it only decorates it. */
export function isTypedName(head: Token[], at: number): boolean {
  if (!isName(head[at]) || looksLikeMacro(head[at]?.text)) return false;
  let before = at - 1;
  while (head[before]?.text === "const") before--;
  const type = head[before];
  if (!type || TYPE_KEYS.has(type.text) || QUALIFIERS.has(type.text)) return false;
  if (type.text === "<") return head[before - 1]?.text !== "template";
  return /^[*&{]/.test(type.text) || (type.type === "word" && !looksLikeMacro(type.text));
}

function namedAt(head: Token[], at: number, name = head[at]?.text ?? ""): Named {
  const isDestructor = head[at - 1]?.text === "~";
  const first = isDestructor ? at - 1 : at;
  const scope = head[first - 1]?.text === "::" ? head[first - (head[first - 2]?.inner ? 3 : 2)] : undefined;
  return {
    name: isDestructor ? `~${name}` : name,
    nameAt: head[first]?.start ?? 0,
    ...(isName(scope) && { owner: scope.text }),
    isBare: at === 0,
  };
}

/** Where a keyword of C++ stands. After `struct` it is a name in C. */
function keywordAt(head: Token[], word: string): number {
  return head.findIndex(({ text }, at) => text === word && !TYPE_KEYS.has(head[at - 1]?.text ?? ""));
}

function operatorIn(head: Token[], text: string): Named | undefined {
  const at = keywordAt(head, "operator");
  const [keyword, parameters] = [head[at], head.find((token, index) => index > at + 1 && token.text === "(")];
  if (!keyword || !parameters) return undefined;
  const name = text.slice(keyword.start, parameters.start).replace(/\[\[.*/s, "");
  return { ...namedAt(head, at, name.trim()), parameters, isBare: false };
}

/** The declarator within parentheses, as in `void (*handler)(int)` and `int (max)(int, int)`. */
function wrappedIn(head: Token[], text: string): Named | undefined {
  for (const [at, { text: bracket, inner = [] }] of head.entries()) {
    const after = head[at + 1];
    if (bracket !== "(" || !(after?.text === "(" || after?.text === "[")) continue;
    if (NO_NAMES.has(head[at - 1]?.text ?? "")) continue;
    const pointer = inner.findIndex((token) => /^[*&^]$/.test(token.text));
    if (pointer >= 0 && pointer < inner.length - 1 && !inner.some((token) => token.text === ",")) {
      return declaredIn(inner.slice(pointer), text);
    }
    if (isName(inner.at(-1)) && at > 0 && after.text === "(" && inner.length <= 3) {
      return { ...namedAt(inner, inner.length - 1), parameters: after, isBare: false };
    }
  }
  return undefined;
}

/** Each `name(…)` of a head, up to a trailing return type or constraint. */
function callsIn(head: Token[]): { at: number; parameters: Token }[] {
  const calls = [];
  for (const [index, parameters] of head.entries()) {
    if (calls.length > 0 && (parameters.text === "->" || parameters.text === "requires")) break;
    const at = head[index - 1]?.text === "<" ? index - 2 : index - 1;
    if (parameters.text === "(" && isName(head[at])) calls.push({ at, parameters });
  }
  return calls;
}

/** Finds the name among a declaration's tokens, which end before any `=`, `:` or body. */
export function declaredIn(head: Token[], text: string, hasBody = false): Named | undefined {
  const special = operatorIn(head, text) ?? wrappedIn(head, text);
  if (special) return special;

  const calls = callsIn(head);
  const holdsValues = ({ inner }: Token) => inner?.[0]?.type === "literal" || /^[&-]$/.test(inner?.[0]?.text ?? "");
  const listing = calls.filter(({ parameters }) => !holdsValues(parameters));
  const plain = listing.filter(({ at }) => !looksLikeMacro(head[at]?.text));
  const chosen = plain.find(({ at }) => at > 0) ?? plain[0];
  if (chosen) return { ...namedAt(head, chosen.at), parameters: chosen.parameters };

  if (!hasBody) {
    // `int total GUARDED_BY(lock)`, and the prototype `int sum OF((int a))`
    let at = head.findLastIndex(
      (token, index) => isName(token) && !looksLikeMacro(token.text) && isTypedName(head, index),
    );
    if (at >= 0 && !head.slice(at + 1).some((token) => /^(?:[*&]|::)$/.test(token.text))) {
      const wrapper = calls.find((call) => call.at === at + 1)?.parameters.inner;
      return {
        ...namedAt(head, at),
        ...(wrapper?.length === 1 && wrapper[0]?.text === "(" && { parameters: wrapper[0] }),
      };
    }
    at = head.findLastIndex(isName);
    if (!listing.some((call) => call.at === at)) return at < 0 ? undefined : namedAt(head, at);
  }
  const isTyped = ({ at }: { at: number }) => at > 0 && !head[at - 1]?.inner && !looksLikeMacro(head[at - 1]?.text);
  const macro = listing.find(isTyped) ?? calls.at(-1);
  return macro && { ...namedAt(head, macro.at), parameters: macro.parameters };
}

/** If a `{` after this head opens a class, struct, union or enum: its keyword, and its name unless it has none. */
export function typeIn(head: Token[], body?: Token): { key: Token; named?: Named } | undefined {
  const keyAt = head.findIndex(({ text }) => TYPE_KEYS.has(text));
  const key = head[keyAt];
  if (!key || keywordAt(head, "operator") >= 0) return undefined;
  if (head.slice(0, keyAt).some(({ text }) => text === "=" || text === "return" || text === "new")) return undefined;
  if (callsIn(head.slice(0, keyAt)).some(({ at }) => !looksLikeMacro(head[at]?.text))) return undefined;
  const names: number[] = [];
  for (let at = keyAt + 1; at < head.length; at++) {
    const token = head[at];
    if (!token || (key.text === "enum" && TYPE_KEYS.has(token.text)) || /^(?:::|[<[]|final|sealed)$/.test(token.text))
      continue;
    if (token.text === ":") break;
    if (token.type !== "word") return undefined;
    if (head[at + 1]?.text !== "(") names.push(at);
    // `struct point make(void)` returns a struct, where `struct ALIGNED(8) point` is one.
    else if (NO_NAMES.has(token.text) || (looksLikeMacro(token.text) && (names.length === 0 || at + 2 < head.length)))
      at++;
    else return undefined;
  }
  const plain = names.filter((at) => !looksLikeMacro(head[at]?.text));
  // `struct point origin {0, 0}` is a value.
  const isValue = plain.filter((at) => head[at - 1]?.text !== "::").length > 1;
  if (isValue && !body?.inner?.some(({ text }) => text === ";")) return undefined;
  const at = plain.at(-1) ?? names.at(-1);
  return { key, ...(at !== undefined && { named: namedAt(head, at) }) };
}

/** Whether a `{` after this head opens a namespace or an `extern "C"` block. */
export function opensScope(head: Token[]): boolean {
  const at = keywordAt(head, "namespace");
  return (at >= 0 && head[at + 1]?.text !== "(") || head.at(-1)?.type === "literal";
}

/** `struct point;`, `friend Shape;` and `BENCHMARK(sum)->Arg(8);` hold a name, but not of a new value. */
export function namesNoValue(head: Token[]): boolean {
  if (head.some(({ text }) => text === "friend" || text === "->" || text === ".")) return true;
  const keyAt = head.findLastIndex(({ text }) => TYPE_KEYS.has(text));
  if (keyAt < 0 || head.some(({ text }) => /^(?:[*&[]|typedef)$/.test(text))) return false;
  const names = head.filter((token, at) => at > keyAt && isName(token) && head[at - 1]?.text !== "::");
  return names.length === 1 || names.slice(0, -1).every(({ text }) => looksLikeMacro(text));
}
