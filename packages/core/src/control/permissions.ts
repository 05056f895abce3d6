import type { PermissionChange, Permissions } from "@skapi/protocol/control/permissions";
import { SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import { DeclaredUrl } from "@skapi/skills/loader/settings";
import { pinsFolder } from "@skapi/skills/permissions";
import type { Skill } from "@skapi/skills/skill";
import type { Catalog } from "../catalog/catalog.ts";
import type { Entry } from "../catalog/entry.ts";
import { findForApproval, referenceTo } from "./approvals.ts";

export function findPinned(catalog: Catalog, reference: string): Entry & { skill: Skill } {
  const entry = findForApproval(catalog, reference);
  if (entry.claim === undefined) return entry;
  const approve = `skapi skill approve ${shellWord(referenceTo(catalog, entry))}`;
  throw new SkapiError("CONFLICT", `Its name or path is new. First run: ${approve}`);
}

function urlsOf({ fetch }: PermissionChange): string[] {
  return fetch.map((given) => {
    const url = DeclaredUrl.safeParse(given);
    if (url.success) return url.data;
    throw new SkapiError("USAGE", `--fetch ${given}: ${url.error.issues[0]?.message}.`);
  });
}

function switched(before: Permissions, { switches }: PermissionChange, on: boolean): Permissions {
  return { ...before, ...Object.fromEntries(switches.map((name) => [name, on])) };
}

/** What opens anything also approves the folder, which must be as it was when it had `digest`. */
export function allow(catalog: Catalog, change: PermissionChange, digest?: string): string {
  const { name, skill } = findPinned(catalog, change.skill);
  for (const wanted of change.switches) {
    if (skill.suits[wanted]) continue;
    const fix = `Its handler has to ask for it, with ${wanted}: true in the skapi: block.`;
    throw new SkapiError("CONFLICT", `${name} cannot use ${wanted}. ${fix}`);
  }
  const before = catalog.registry.decisions.about(name).permissions;
  const fetch = [...new Set([...before.fetch, ...urlsOf(change)])];
  const opens = pinsFolder({ ...switched(before, change, true), fetch: change.fetch });
  if (opens && digest !== skill.digest) {
    throw new SkapiError("CONFLICT", `${name} has changed since it was shown. Look at it again.`);
  }
  catalog.permit(name, { ...switched(before, change, true), fetch }, opens);
  return name;
}

export function disallow(catalog: Catalog, change: PermissionChange): string {
  const { name } = findPinned(catalog, change.skill);
  const before = catalog.registry.decisions.about(name).permissions;
  const urls = urlsOf(change);
  const unknown = urls.find((url) => !before.fetch.includes(url));
  if (unknown !== undefined) {
    const allowed = before.fetch.join(", ") || "no URL";
    throw new SkapiError(
      "NOT_FOUND",
      `You have not allowed ${unknown} for ${name}, but ${allowed}.`,
    );
  }
  const fetch = before.fetch.filter((url) => !urls.includes(url));
  catalog.permit(name, { ...switched(before, change, false), fetch }, false);
  return name;
}
