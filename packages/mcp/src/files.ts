import { realpath, stat } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";
import { SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import type { ObjectSchema } from "@skapi/protocol/schema/for-models";
import { MAX_NAME_LENGTH } from "@skapi/protocol/schema/model-names";

/** The folder of `--files`. */
export interface SharedFolder {
  /** A real path. */
  dir: string;
  /** Nothing in it is read, even if `dir` holds it. */
  home: string;
  read(path: string): Promise<string>;
}

const SUFFIX = "_file";

/** The text inputs that can be given as `<key>_file`. */
export function fileKeys({ properties }: ObjectSchema): string[] {
  return Object.entries(properties)
    .filter(([key]) => (key + SUFFIX).length <= MAX_NAME_LENGTH)
    .filter(([key]) => !Object.hasOwn(properties, key + SUFFIX))
    .filter(([, schema]) => [schema["type"]].flat().includes("string") && !("enum" in schema))
    .map(([key]) => key);
}

export function withFileKeys(schema: ObjectSchema, keys: string[], dir: string): ObjectSchema {
  const { properties, required = [] } = schema;
  const added = keys.map((key): [string, JsonObject] => {
    const need = required.includes(key) ? " One of the two is required." : "";
    const description = `In place of "${key}": the path of a text file in ${dir}, whose content is sent.${need}`;
    return [key + SUFFIX, { type: "string", description }];
  });
  return {
    ...schema,
    properties: { ...properties, ...Object.fromEntries(added) },
    required: required.filter((key) => !keys.includes(key)),
  };
}

/** The full path of what a model named. A peer's text may talk it into naming a secret. */
export async function sharedPath(
  folder: SharedFolder,
  given: string,
  kind: "file" | "file or folder",
): Promise<string> {
  const typed = resolve(folder.dir, given);
  const path = await realpath(typed).catch(() => undefined);
  const steps = (from: string): string[] => relative(from, path ?? "").split(sep);
  const shared =
    path !== undefined &&
    !steps(folder.dir).some((step) => step.startsWith(".")) &&
    steps(await realpath(folder.home))[0] === ".." &&
    (kind !== "file" || (await stat(path)).isFile());
  // As it was typed, since the name of a link counts too.
  if (shared) return typed;
  throw new SkapiError(
    "BAD_FILE",
    `${JSON.stringify(given)} is not a ${kind} in ${folder.dir}. Dotfiles, skapi's home and links ` +
      "that lead out cannot be named. Nothing was sent.",
  );
}

/** The input with each `<key>_file` replaced by `<key>` and the file's text. */
export async function readFiles(
  folder: SharedFolder,
  keys: string[],
  given: JsonObject,
): Promise<JsonObject> {
  const input = new Map(Object.entries(given));
  for (const key of keys) {
    const path = input.get(key + SUFFIX) ?? "";
    input.delete(key + SUFFIX);
    // Some models fill every property, with null or "" for those that they do not mean.
    if (path === "") continue;
    if (typeof path !== "string" || input.get(key)) {
      throw new SkapiError("USAGE", `Give either ${key}, or a path as ${key}${SUFFIX}.`);
    }
    input.set(key, await folder.read(await sharedPath(folder, path, "file")));
  }
  return Object.fromEntries(input);
}
