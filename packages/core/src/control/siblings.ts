// What `--skills` names.

import { SkapiError } from "@skapi/protocol/errors";
import { skillNamed } from "@skapi/skill/plugin";
import type { Skill } from "@skapi/skill/skill";
import type { Catalog } from "../owner/catalog/catalog.ts";

function named(catalog: Catalog, given: string): Skill[] {
  const skills = catalog.entries().flatMap(({ skill, claim }) => (claim ? [] : (skill ?? [])));
  if (!given.endsWith(":*")) return [skillNamed(skills, given) ?? []].flat();
  return skills.filter(({ plugin }) => plugin && `${plugin.name}:*` === given);
}

/** The names under which they are served. `plugin:*` means those that the plugin has today. */
export function siblingNames(catalog: Catalog, host: Skill, given: readonly string[]): string[] {
  return given.flatMap((one) => {
    const refusal = (code: "NOT_FOUND" | "CONFLICT", cause: string): SkapiError =>
      new SkapiError(code, `--skills ${one}: ${cause}`);
    const found = named(catalog, one).filter(({ view }) => view.name !== host.view.name);
    if (found.length === 0)
      throw refusal("NOT_FOUND", "no other skill is served as that. See: skapi skill list");
    const coded = [host, ...found].find(({ runner }) => runner.type !== "prompt");
    if (coded === undefined) return found.map(({ view }) => view.name);
    throw refusal(
      "CONFLICT",
      `${coded.view.name} has a handler. To call a skill, name it under skapi.authority.skills.`,
    );
  });
}

/** For taking them back. One that is no longer served still has the name that it was allowed by. */
export function allowedAmong(
  catalog: Catalog,
  allowed: readonly string[],
  given: readonly string[],
): string[] {
  return given.flatMap((one) => {
    const names = named(catalog, one).map(({ view }) => view.name);
    const found = names.filter((name) => allowed.includes(name));
    return allowed.includes(one) || found.length === 0 ? one : found;
  });
}
