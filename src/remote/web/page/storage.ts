// What the page keeps in the browser. Keys start with its path: several servers may be behind one proxy.
import type { ImageContent } from "@earendil-works/pi-ai";
import { clear, createStore, delMany, get, set } from "idb-keyval";
import { newId } from "../../client/uplink.ts";

type Area = "localStorage" | "sessionStorage";

const PREFIX = `pi ${location.pathname} `;
/** What the browser had no room for, or refused, lasts as long as the page. */
const unkept = new Map<string, string>();

export function recall(key: string, area: Area = "localStorage"): string | undefined {
  try {
    return unkept.get(`${area} ${key}`) ?? window[area].getItem(PREFIX + key) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Empty text removes the key. */
export function keep(key: string, text: string, area: Area = "localStorage"): void {
  unkept.delete(`${area} ${key}`);
  try {
    if (text) window[area].setItem(PREFIX + key, text);
    else window[area].removeItem(PREFIX + key);
  } catch {
    if (text) unkept.set(`${area} ${key}`, text);
  }
}

export function keysOf(area: Area = "localStorage"): string[] {
  try {
    return Object.keys(window[area]).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));
  } catch {
    return [];
  }
}

/** With a `key`, its `data` is in IndexedDB: `localStorage` has room for only 5 MB. */
export type Picture = ImageContent & { key?: string };

const store = createStore(PREFIX, "pictures");
/** IndexedDB may be full, or turned off. It runs what it is given in order. */
const tried = <Result>(action: () => Promise<Result>) =>
  Promise.resolve()
    .then(action)
    .catch(() => undefined);

export const isKept = ({ key = "" }: Picture) => !unkept.has(key);
export const dropPictures = (keys: string[]) => tried(() => delMany(keys, store));

export function packPicture(picture: Picture): Picture {
  if (picture.key) return picture;
  const key = newId();
  unkept.set(key, picture.data);
  void tried(() => set(key, picture.data, store).then(() => unkept.delete(key)));
  return { ...picture, key, data: "" };
}

/** Resolves only once the picture is stored, or known not to be. */
export async function unpackPicture({ key, ...picture }: Picture): Promise<ImageContent> {
  const data = key ? ((await tried(() => get<string>(key, store))) ?? unkept.get(key)) : picture.data;
  if (!data) throw new Error("A picture is no longer in this browser. Remove it, and add it again.");
  return { ...picture, data };
}

export async function forgetAll(): Promise<void> {
  unkept.clear();
  for (const area of ["localStorage", "sessionStorage"] as const) for (const key of keysOf(area)) keep(key, "", area);
  await tried(() => clear(store));
}
