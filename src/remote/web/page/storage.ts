// What the page keeps in the browser. Keys start with its path: several servers may be behind one proxy.
type Area = "localStorage" | "sessionStorage";

const PREFIX = `pi ${location.pathname} `;
/** What the browser had no room for, or refused, lasts as long as the page. */
const unkept = new Map<string, string>();

export const isKept = (key: string) => !unkept.has(`localStorage ${key}`);

export function recall(key: string, area: Area = "localStorage"): string | undefined {
  try {
    return unkept.get(`${area} ${key}`) ?? window[area].getItem(PREFIX + key) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Empty text removes the key. `lesser` is stored if the text does not fit. */
export function keep(key: string, text: string, area: Area = "localStorage", lesser = ""): void {
  const store = (value: string) =>
    value ? window[area].setItem(PREFIX + key, value) : window[area].removeItem(PREFIX + key);
  unkept.delete(`${area} ${key}`);
  for (const value of [text, lesser]) {
    try {
      store(value);
      return;
    } catch {
      if (text) unkept.set(`${area} ${key}`, text);
    }
  }
}

export function keysOf(area: Area = "localStorage"): string[] {
  try {
    return Object.keys(window[area]).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));
  } catch {
    return [];
  }
}

export function forgetAll(): void {
  unkept.clear();
  for (const area of ["localStorage", "sessionStorage"] as const) for (const key of keysOf(area)) keep(key, "", area);
}
