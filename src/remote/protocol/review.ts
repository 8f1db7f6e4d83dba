// What a client is told of the project's files. Paths are relative to the session's folder, with "/".
import type { ImageContent } from "@earendil-works/pi-ai";

export const REVIEW_LIMITS = {
  /** In one list of changes, or one folder. */
  entries: 1000,
  /** Of one file's text, or of its diff. */
  textBytes: 2 ** 20,
  pictureBytes: 4 * 2 ** 20,
  promptCharacters: 100,
};

export interface ReviewedPrompt {
  /** From 1, as in `/hashline undo N`. */
  number: number;
  /** Its start. */
  text: string;
  /** Files changed while the agent worked on it, or it still does. */
  changed: boolean;
  undone: boolean;
}

export interface ReviewedFile {
  path: string;
  kind: "added" | "deleted" | "changed" | "moved";
  oldPath?: string;
  /** The ids of its two contents, for the `diff` request. */
  before?: string;
  after?: string;
  /** Absent for a binary file. */
  lines?: { added: number; removed: number };
  /** As in chmod, if it changed. */
  modes?: [before: number, after: number];
  /** Its content is then where it points. */
  isLink?: boolean;
}

export interface ReviewReplies {
  changes: {
    /** Those that have a checkpoint, oldest first. */
    prompts: ReviewedPrompt[];
    /** The prompt that the files are compared with. Absent if there is none. */
    since?: number;
    /** Why they could not be compared. */
    problem?: string;
    files: ReviewedFile[];
    /** These changed too, but no checkpoint holds their content. */
    uncovered: { path: string; why: string }[];
    /** How many were left out of the two lists. */
    more: number;
  };
  /** The hunks of a unified diff, or none for a binary file. */
  diff: { patch?: string; cut: boolean };
  file: { path: string } & (
    | { kind: "folder" /** A folder's ends in `/`. */; names: string[]; more: number }
    | { kind: "text"; text: string; bytes: number; cut: boolean }
    | { kind: "picture"; picture: ImageContent }
    | { kind: "binary"; bytes: number }
  );
}
