/** An expected failure is returned; only a bug is thrown. */
export type Result<Value, Failure = string> =
  | { readonly ok: true; readonly value: Value }
  | { readonly ok: false; readonly error: Failure };

/** What `work` returns, or nothing if it throws: for where any failure means that there is none. */
export function unlessThrown<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
