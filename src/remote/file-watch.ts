import { type Stats, unwatchFile, watchFile } from "node:fs";

const LOOK_MS = 1000;

/** Gives a function that chooses the one file, if any, whose changes of size are reported. It need not exist yet. */
export function watchSize(onChange: () => void): (file: string | undefined) => void {
  const listener = (now: Stats, before: Stats) => now.size === before.size || onChange();
  let watched: string | undefined;
  return (file) => {
    if (file === watched) return;
    if (watched) unwatchFile(watched, listener);
    if (file) watchFile(file, { persistent: false, interval: LOOK_MS }, listener);
    watched = file;
  };
}
