// Earlier outputs that a call carries beside its input, for a skill whose facts have `context`.

import { isJsonObject, type JsonObject } from "../json.ts";
import type { Result } from "../result.ts";

/** A key of the body that no input schema needs to declare. */
export const CONTEXT_KEY = "skapi_context";

/** Checks the rest of an input, and leaves its context as it is. */
export function checkBesideContext(
  input: JsonObject,
  check: (rest: JsonObject) => Result<JsonObject>,
): Result<JsonObject> {
  if (!Object.hasOwn(input, CONTEXT_KEY)) return check(input);
  const { [CONTEXT_KEY]: context, ...rest } = input;
  if (!isJsonObject(context)) return { ok: false, error: `${CONTEXT_KEY} must be an object` };
  const checked = check(rest);
  return checked.ok ? { ok: true, value: { ...checked.value, [CONTEXT_KEY]: context } } : checked;
}
