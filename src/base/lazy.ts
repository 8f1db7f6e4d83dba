// Pi loads us through jiti, which hands a module that is still being evaluated to a second importer.
// Parallel tool calls would then see missing exports, so first loads take turns, process-wide.
let lastLoad: Promise<unknown> = Promise.resolve();

/** Wraps an `import()` so that it runs on first use. A failed load is tried again by the next caller. */
export function lazy<T>(load: () => Promise<T>): () => Promise<T> {
  let loaded: Promise<T> | undefined;
  return () => {
    if (!loaded) {
      loaded = lastLoad.then(load);
      lastLoad = loaded.catch(() => {
        loaded = undefined;
      });
    }
    return loaded;
  };
}
