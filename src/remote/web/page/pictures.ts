import type { ImageContent } from "@earendil-works/pi-ai";

/** What every provider takes. A phone's photo is larger in both ways, and is made a JPEG that fits. */
const AS_IS = { types: ["image/png", "image/jpeg", "image/gif", "image/webp"], bytes: 2 ** 20, pixels: 2000 };
const JPEG_QUALITY = 0.85;

/** An address that holds the picture itself, or undefined for a type that could be more than a picture. */
export function sourceOf({ mimeType, data }: ImageContent): string | undefined {
  return AS_IS.types.includes(mimeType) ? `data:${mimeType};base64,${data}` : undefined;
}

function shrink(bitmap: ImageBitmap, scale: number): Promise<Blob> {
  const [width = 1, height = 1] = [bitmap.width, bitmap.height].map((size) => Math.max(1, Math.round(size * scale)));
  const canvas = new OffscreenCanvas(width, height);
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("This browser cannot resize pictures.");
  // JPEG has no transparency, which would come out black.
  pen.fillStyle = "white";
  pen.fillRect(0, 0, width, height);
  pen.drawImage(bitmap, 0, 0, width, height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: JPEG_QUALITY });
}

export async function readPicture(file: File): Promise<ImageContent> {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is not a picture that this browser can read. Use PNG, JPEG, GIF or WebP.`);
  });
  const scale = Math.min(1, AS_IS.pixels / Math.max(bitmap.width, bitmap.height));
  const blob =
    scale === 1 && file.size <= AS_IS.bytes && AS_IS.types.includes(file.type) ? file : await shrink(bitmap, scale);
  bitmap.close();
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    [reader.onload, reader.onerror] = [resolve, () => reject(reader.error)];
    reader.readAsDataURL(blob);
  });
  return { type: "image", mimeType: blob.type, data: String(reader.result).replace(/^[^,]*,/, "") };
}
