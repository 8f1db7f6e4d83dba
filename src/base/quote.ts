/** Any value, short enough for a message. */
export function quote(value: unknown): string {
  const json = JSON.stringify(value) ?? "nothing";
  return json.length > 80 ? `${json.slice(0, 80).toWellFormed()}…` : json;
}

/** The first `most` names, and how many more there are. */
export function listSome(names: readonly (string | number)[], most: number, separator = ", "): string {
  const rest = names.length - most;
  return names.slice(0, most).join(separator) + (rest > 0 ? ` and ${rest} more` : "");
}
