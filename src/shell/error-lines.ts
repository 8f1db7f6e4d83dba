const ERROR =
  /\b(?:errors?|err!|fail(?:s|ed|ures?|ing)?|fatal|panic(?:ked)?|exception|traceback|denied|refused|segmentation fault|timed out|not found|no such file|undefined reference|cannot|unable to|could not|critical|killed)(?![\w/-]|\.\w)/i;
const MARKED = /[a-z](?:Error|Exception)\b|^\s{0,16}(?:not ok |[✗✘✕✖×●] |E {3})/;
const REPORTED = /\b(?:ERROR|FAIL(?:ED|URE)?|FATAL|CRITICAL|Traceback)\b|\b(?:[Ee]rror|fatal|panic)(?::|\[| TS\d)/;
const NONE = /\b(?:0|no) (?:errors?|fail\w*)|\b(?:errors?|fail\w*)[:=] ?0\b/gi;
const MAX_EXAMINED = 2000;

/** A guess, used only to keep more: never to remove a line or to judge a run. */
export function looksLikeError(line: string): boolean {
  const start = line.slice(0, MAX_EXAMINED);
  return reportsError(start) || (ERROR.test(start) && ERROR.test(start.replace(NONE, "")));
}

/** A surer guess: the line has the form of a report, and does not merely mention failure. */
export function reportsError(line: string): boolean {
  const start = line.slice(0, MAX_EXAMINED);
  return MARKED.test(start) || REPORTED.test(start);
}
