const ERROR =
  /\b(?:errors?|err!|fail(?:s|ed|ures?|ing)?|fatal|panic(?:ked)?|exception|traceback|denied|refused|segmentation fault|timed out|not found|no such file|undefined reference|cannot|unable to|could not|critical|killed|aborted|aborting|terminated|rejected|corrupt(?:ed|ion)?|deadlock|overflow|unresolved|undefined symbol|out of memory|no space left|can't|couldn't|exit(?:ed with)? (?:code|status) [1-9]\d*)(?![\w/-]|\.\w)/i;
const MARKED = /[a-z](?:Error|Exception)\b|^\s{0,16}(?:not ok |[✗✘✕✖×●] |E {3})/;
const REPORTED = /\b(?:ERROR|FAIL(?:ED|URE)?|FATAL|CRITICAL|Traceback)\b|\b(?:[Ee]rror|fatal|panic)(?::|\[| TS\d)/;
/** Failures that are known by their form, and hold none of those words. */
const WORDLESS = new RegExp(
  [
    // What a shell says of a signal.
    String.raw`\(core dumped\)|(?:^|: +\d+ +)(?:Aborted|Abort trap|Killed|Terminated|Segmentation fault|Bus error|Illegal instruction|Floating point exception)\b|\bSIG(?:SEGV|ABRT|BUS|ILL|FPE|KILL)\b`,
    // make and glibc; apt; glog and logcat; TeX and git; sanitizers; C's assert.
    String.raw`(?:^|: )\*\*\* \S|^(?:E|Err)(?::\d*) |^[EF](?:\d{4} \d\d:|/\w)|^ ?! \S|^CONFLICT \(|Sanitizer: |\bAssertion\b`,
  ].join("|"),
);
const NONE = /\b(?:0|no) (?:errors?|fail\w*)|\b(?:errors?|fail\w*)[:=] ?0\b/gi;
const MAX_EXAMINED = 2000;

const ANYWHERE = [ERROR, MARKED, REPORTED, WORDLESS].map((pattern) => new RegExp(pattern, `${pattern.flags}m`));

/** One quick look at many lines: false only if none of them looks like an error. */
export const mayHoldError = (text: string) => /\S/.test(text) && ANYWHERE.some((pattern) => pattern.test(text));

/** A guess, used only to keep more: never to remove a line or to judge a run. */
export function looksLikeError(line: string): boolean {
  const start = line.slice(0, MAX_EXAMINED);
  return reportsError(start) || (ERROR.test(start) && ERROR.test(start.replace(NONE, "")));
}

/** A surer guess: the line has the form of a report, and does not merely mention failure. */
export function reportsError(line: string): boolean {
  const start = line.slice(0, MAX_EXAMINED);
  return MARKED.test(start) || REPORTED.test(start) || WORDLESS.test(start);
}
