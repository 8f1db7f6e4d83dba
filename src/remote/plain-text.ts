import { stripTerminalCodes } from "../text/terminal.ts";

const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;

/** Text that cannot drive a terminal: of the control characters, only tab and line feed are left. */
export function plainText(text: string): string {
  return stripTerminalCodes(text).replace(CONTROLS, "");
}
