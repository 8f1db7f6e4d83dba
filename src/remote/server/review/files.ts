// Any file or folder of the project, to be read.
import { createReadStream } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { extname, join, relative, resolve, sep } from "node:path";
import { buffer } from "node:stream/consumers";
import { detectEncoding } from "../../../text/detect-encoding.ts";
import { fileError } from "../../../text/disk.ts";
import { decodeText } from "../../../text/encoding.ts";
import { isWithin } from "../../../text/paths.ts";
import { Rejection } from "../../protocol/rejection.ts";
import { REVIEW_LIMITS, type ReviewReplies } from "../../protocol/review.ts";
import { realFolder } from "../access/roots.ts";
import type { SessionPlace } from "../pi/arguments.ts";

const { entries: MAX_ENTRIES, textBytes, pictureBytes } = REVIEW_LIMITS;
const PICTURES: Record<string, string> = { png: "png", jpg: "jpeg", jpeg: "jpeg", gif: "gif", webp: "webp" };

export function projectOf(place: SessionPlace | undefined): string {
  const root = place && realFolder(place.cwd);
  if (root === undefined) throw new Rejection("FILE_UNAVAILABLE", "The session's folder is not there.");
  return root;
}

/** Undefined for what is not text. */
export function decode(bytes: Buffer): string | undefined {
  const encoding = detectEncoding(bytes);
  return encoding && decodeText(bytes.subarray(encoding.bom), encoding);
}

/** Less the line that a cut went through, unless it is the only one. */
export const wholeLines = (text: string) => text.slice(0, text.lastIndexOf("\n") + 1) || text;

async function listFolder(folder: string) {
  const names = (await readdir(folder, { withFileTypes: true }))
    .map((entry) => {
      const isFolder = entry.isDirectory() || (entry.isSymbolicLink() && realFolder(join(folder, entry.name)));
      return isFolder ? `${entry.name}/` : entry.name;
    })
    .sort((a, b) => Number(b.endsWith("/")) - Number(a.endsWith("/")) || a.localeCompare(b));
  return { kind: "folder", names: names.slice(0, MAX_ENTRIES), more: Math.max(0, names.length - MAX_ENTRIES) } as const;
}

async function contentOf(real: string) {
  const stats = await stat(real);
  if (stats.isDirectory()) return listFolder(real);
  // Merely opening a device can have effects, and opening a pipe can block.
  if (!stats.isFile()) throw new Error("it is neither a file nor a folder");
  const head = (bytes: number) => buffer(createReadStream(real, { end: bytes - 1 }));
  const picture = PICTURES[extname(real).slice(1).toLowerCase()];
  if (typeof picture === "string" && stats.size > 0 && stats.size <= pictureBytes) {
    const data = (await head(pictureBytes)).toString("base64");
    return { kind: "picture", picture: { type: "image", mimeType: `image/${picture}`, data } } as const;
  }
  const [text, bytes, cut] = [decode(await head(textBytes)), stats.size, stats.size > textBytes];
  if (text === undefined) return { kind: "binary", bytes } as const;
  return { kind: "text", text: cut ? wholeLines(text) : text, bytes, cut } as const;
}

export async function openFile(place: SessionPlace | undefined, path: string): Promise<ReviewReplies["file"]> {
  const root = projectOf(place);
  const real = await realpath(resolve(root, path)).catch(() => undefined);
  // One answer for what is missing and what is outside, so that it says nothing of what lies outside.
  if (real === undefined || !isWithin(root, real))
    throw new Rejection(
      "FILE_UNAVAILABLE",
      `${path} is not in the session's folder, or is a link that leads out of it.`,
    );
  const content = await contentOf(real).catch((error) => {
    throw new Rejection("FILE_UNAVAILABLE", fileError(error, path).message);
  });
  return { path: relative(root, real).replaceAll(sep, "/"), ...content };
}
