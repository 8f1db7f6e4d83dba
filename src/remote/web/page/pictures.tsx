import type { ImageContent } from "@earendil-works/pi-ai";
import { useLoaded } from "./hooks.ts";
import { Problem, Spinner } from "./parts.tsx";
import { isKept, type Picture, unpackPicture } from "./storage.ts";

/** What every provider takes. A phone's photo is larger in both ways, and is made a JPEG that fits. */
const AS_IS = { types: ["image/png", "image/jpeg", "image/gif", "image/webp"], bytes: 2 ** 20, pixels: 2000 };
const JPEG_QUALITY = 0.85;

export function Shown({ picture, alt }: { picture: Picture; alt: string }) {
  const loaded = useLoaded(() => (picture.key ? unpackPicture(picture) : undefined), [picture.key]);
  const { data, mimeType } = loaded.data ?? picture;
  if (picture.key && !data) return loaded.problem ? <Problem text={loaded.problem} /> : <Spinner />;
  // Any other type could be more than a picture.
  const source = AS_IS.types.includes(mimeType) ? `data:${mimeType};base64,${data}` : undefined;
  return (
    <>
      <img class="picture" src={source} alt={alt} />
      {!isKept(picture) && <Problem text="The browser refuses to store this. Send it before you reload." />}
    </>
  );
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
