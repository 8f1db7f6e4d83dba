// What Pi tells only as text. Nothing else reads these forms, and a test holds each to real Pi. This file also runs in the browser.

const STATUS = /(?<=^|\n\n)Command (?:exited with code (\d+)|timed out|aborted|terminated)[^\n]*$/;
const TRUNCATION = /\n\n\[Showing (?:lines|last) [^\n]*\]$/;
const STOPPED = /(?:Command|Operation|operation was) aborted\.?$/;
const DIFF_LINE = /^([-+ ])( *\d+) /;
const DIFF_GAP = /^ +\.\.\.(?: |$)/;

/** The text of a failed command. `status` is its last paragraph, and has no `exitCode` if the command was cut short. */
export function splitStatus(text: string): { output: string; status: string; exitCode?: number } {
  const [status = "", code] = STATUS.exec(text) ?? [];
  const output = status ? text.slice(0, -status.length).replace(/\n\n$/, "") : text;
  return { output, status, ...(code && { exitCode: Number(code) }) };
}

/** An output that Pi has cut. `notice` has the blank line before it. */
export function splitTruncation(text: string): { output: string; notice: string } {
  const [notice = ""] = TRUNCATION.exec(text) ?? [];
  return { output: text.slice(0, text.length - notice.length), notice };
}

/** Whether a failed call ended because the user stopped it. */
export const wasStopped = (text: string) => STOPPED.test(text.trimEnd());

/** A line of `details.diff`, which we write as Pi's edit does. With no `number` it is a gap, or else the name of a file. */
export function readDiffLine(line: string): { sign: string; number: string; text: string; isFileName: boolean } {
  const [prefix = "", sign = " ", number = ""] = DIFF_LINE.exec(line) ?? [];
  const isFileName = prefix === "" && line.trim() !== "" && !DIFF_GAP.test(line);
  return { sign, number, text: line.slice(prefix.length), isFileName };
}

export function countDiff(lines: string[]): { added: number; removed: number } {
  const signs = lines.map((line) => readDiffLine(line).sign);
  return { added: signs.filter((sign) => sign === "+").length, removed: signs.filter((sign) => sign === "-").length };
}
