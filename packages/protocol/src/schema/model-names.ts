// Names as the model APIs take them.

import { hash } from "node:crypto";

/** Of a tool's name, and of a property's, in the model APIs. */
export const MAX_NAME_LENGTH = 64;
export const NAME_DIGEST_LENGTH = 12;

/** Only what every model API accepts, and nothing that could pass for the separator. */
export function plainName(text: string): string {
  const unaccented = text.normalize("NFKD").replaceAll(/\p{M}/gu, "");
  return unaccented.replaceAll(/[^A-Za-z0-9-]+/g, "_").replaceAll(/^_|_$/g, "");
}

function plainProperty(key: string): string {
  return plainName(key.replaceAll("ß", "ss"));
}

/** The key itself if the model APIs accept it, or else the nearest name that no sibling has. */
export function propertyName(key: string, siblings: readonly string[]): string {
  if (/^[\w.-]+$/.test(key) && key.length <= MAX_NAME_LENGTH) return key;
  const name = plainProperty(key);
  const isShared = siblings.some((other) => other !== key && plainProperty(other) === name);
  if (name !== "" && name.length <= MAX_NAME_LENGTH && !isShared) return name;
  const start = name.slice(0, MAX_NAME_LENGTH - NAME_DIGEST_LENGTH - 2) || "input";
  return `${start}__${hash("sha256", key).slice(0, NAME_DIGEST_LENGTH)}`;
}
