// A conversation as the recap sees it, whatever host it came from.

export type ContentPart = { type: "text"; text: string } | { type: "image"; data: string; mimeType: string };

export interface PastCall {
  tool: string;
  arguments: Record<string, unknown>;
  /** Absent if the call never ended. */
  result?: ContentPart[];
  isError: boolean;
  /** How it ended, in a few words, if the host knows more than that it worked or failed. */
  outcome?: string | undefined;
  /** Its result is instructions, as a skill's text is, and stays word for word. */
  instructs?: boolean;
}

/** What someone said, and the calls that they made with it. */
export interface PastStep {
  by: "user" | "model" | "host";
  said: ContentPart[];
  calls: PastCall[];
}

export const textIn = (parts: ContentPart[]) =>
  parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
