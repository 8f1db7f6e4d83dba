import { open } from "node:fs/promises";
import { ToolError } from "../../base/tool-error.ts";
import { formatSize } from "../../text/disk.ts";
import type { ImageBlock } from "../../workspace/tool.ts";

/** In base64 this stays under 5 MB, past which a model's API may reject the whole conversation. */
export const MAX_IMAGE_BYTES = 3.5 * 1024 * 1024;

const SIGNATURE_BYTES = 12;
const SIGNATURES = Object.entries({
  "image/png": /^\x89PNG\r\n\x1a\n/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
});

/** The file as it is, if its first bytes are those of an image that models take. */
export async function readImage(path: string): Promise<ImageBlock | undefined> {
  const file = await open(path);
  try {
    const { buffer } = await file.read(Buffer.alloc(SIGNATURE_BYTES), 0, SIGNATURE_BYTES, 0);
    const [mimeType] = SIGNATURES.find(([, signature]) => signature.test(buffer.toString("latin1"))) ?? [];
    if (!mimeType) return undefined;
    const { size } = await file.stat();
    if (size > MAX_IMAGE_BYTES) {
      const message = `This image of ${formatSize(size)} is over the limit of ${formatSize(MAX_IMAGE_BYTES)}.`;
      throw new ToolError("file-too-large", message, { hint: "Make a smaller copy, and read that." });
    }
    const data = await file.readFile("base64");
    return { type: "image", data, mimeType, note: `[Image: ${mimeType}, ${formatSize(size)}]` };
  } finally {
    await file.close();
  }
}
