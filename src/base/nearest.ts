/** Longer names are compared by their start, which keeps the comparison cheap. */
const MAX_COMPARED = 100;

/** Edit distance in which swapping two neighbours is one step. */
function distance(a: string, b: string): number {
  let twoBack: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const substituted = (previous[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? (twoBack[j - 2] ?? i + j) + 1 : substituted;
      row.push(Math.min((previous[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1, substituted, swapped));
    }
    [twoBack, previous] = [previous, row];
  }
  return previous[b.length] ?? 0;
}

/** The candidates that `wanted` could be a slip for, likeliest first. */
export function nearestNames(wanted: string, candidates: Iterable<string>, limit = 3): string[] {
  const target = wanted.toLowerCase().slice(0, MAX_COMPARED);
  const tolerance = Math.max(2, Math.floor(target.length / 3));
  const scored: { name: string; score: number }[] = [];
  for (const name of new Set(candidates)) {
    const candidate = name.toLowerCase().slice(0, MAX_COMPARED);
    const gap = Math.abs(candidate.length - target.length);
    const steps = gap > tolerance ? gap : distance(target, candidate);
    const contained =
      Math.min(target.length, candidate.length) >= 3 && (candidate.includes(target) || target.includes(candidate));
    if ((steps <= tolerance && steps < target.length) || contained) scored.push({ name, score: steps });
  }
  return scored
    .sort((a, b) => a.score - b.score || (a.name < b.name ? -1 : 1))
    .slice(0, limit)
    .map(({ name }) => name);
}
