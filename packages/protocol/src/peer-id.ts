/** The start of a peer's id, by which two of one name are told apart. Commands take it too. */
export function shortId(id: string, length = 8): string {
  return id.slice(id.indexOf(":") + 1).slice(0, length);
}
