/** The position of the first item that passes, or the length. All later ones must pass too. */
export function firstWhere<T>(items: readonly T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle] as T)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** How many of the rising `values` are below `limit`. */
export const countBelow = (values: readonly number[], limit: number) => firstWhere(values, (value) => value >= limit);
