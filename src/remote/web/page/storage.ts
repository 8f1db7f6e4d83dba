// What the page keeps in the browser. Keys start with its path: several servers may be behind one proxy.
type Area = "localStorage" | "sessionStorage";

const PREFIX = `pi ${location.pathname} `;

export function recall(key: string, area: Area = "localStorage"): string | undefined {
  try {
    return window[area].getItem(PREFIX + key) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Empty text removes the key. False if the browser's storage is full or turned off. */
export function keep(key: string, text: string, area: Area = "localStorage"): boolean {
  try {
    window[area].removeItem(PREFIX + key);
    if (text) window[area].setItem(PREFIX + key, text);
    return true;
  } catch {
    return false;
  }
}

export function forgetAll(): void {
  for (const area of [localStorage, sessionStorage]) {
    for (const key of Object.keys(area)) if (key.startsWith(PREFIX)) area.removeItem(key);
  }
}
