// What a job wanted, and its skill was not allowed.

import type { Permissions, WantedPermission } from "./permissions.ts";
import { shellWord } from "../shell.ts";

export function commandToAllow(wanted: WantedPermission): string {
  const words = "value" in wanted ? `--${wanted.what} ${shellWord(wanted.value)}` : wanted.what;
  return `skapi skill allow ${shellWord(wanted.skill)} ${words}`;
}

/** A package is given at any version, and a file or a URL with what is above it. */
export function isGivenBy(permissions: Permissions, wanted: WantedPermission): boolean {
  if (!("value" in wanted)) return permissions[wanted.what];
  const { what, value } = wanted;
  return permissions[what].some((given) => {
    if (what === "python" || what === "npm") return /^.[^<>=!~@[]*/.exec(given)?.[0] === value;
    const isNested = what === "share" || what === "fetch";
    return given === value || (isNested && value.startsWith(given.replace(/\/?$/, "/")));
  });
}
