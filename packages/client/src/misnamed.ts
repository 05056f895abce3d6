import { SkapiError } from "@skapi/protocol/errors";
import { isJsonObject, type JsonObject } from "@skapi/protocol/json";

/** Any other keyword may let in keys that `properties` does not list. */
const PLAIN_KEYWORDS = new Set(["type", "properties", "required", "title", "description"]);

/**
 * A key that a skill does not take is dropped. So an agent that writes `files` in place of the
 * argument that `meant` gives for it would buy a job without its files.
 */
export function refuseMisnamed(
  schema: JsonObject,
  keys: string[],
  meant: ReadonlyMap<string, string>,
): void {
  const { properties } = schema;
  const isPlain = Object.entries(schema).every(
    ([keyword, value]) => PLAIN_KEYWORDS.has(keyword) || value === false,
  );
  if (!isPlain || !isJsonObject(properties)) return;
  const wrong = keys.find((key) => meant.has(key) && !Object.hasOwn(properties, key));
  if (wrong === undefined) return;
  throw new SkapiError(
    "USAGE",
    `The skill has no input "${wrong}", so nothing was sent. Use ${meant.get(wrong)}.`,
  );
}
