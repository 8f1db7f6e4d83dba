// Each branch stops at the next introducer or line break, so no text is scanned twice and none is swallowed.
const TERMINAL_CODE = new RegExp(
  [
    // Control strings (OSC, DCS, SOS, PM, APC). One with no terminator loses only its introducer, further down.
    String.raw`(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\n\x90\x98\x9b-\x9f]*(?:\x07|\x1b\\|\x9c)`,
    // Control sequences (CSI), whole or cut short.
    String.raw`(?:\x1b\[|\x9b)[0-?]*(?:[ -/]*[@-~])?`,
    // Other escapes, such as a choice of character set, or a lone ESC.
    String.raw`\x1b(?:[ -/]*[0-~])?`,
    String.raw`[\x07\x0e\x0f\x90\x98\x9c-\x9f]`,
  ].join("|"),
  "g",
);

/** Removes colours, cursor moves, titles, links, bells and the like, in their 7-bit and 8-bit forms. */
export function stripTerminalCodes(text: string): string {
  return text.replace(TERMINAL_CODE, "");
}
