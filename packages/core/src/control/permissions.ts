import { coversName } from "@skapi/guard/covers";
import type { PermissionChange, Permissions } from "@skapi/protocol/control/permissions";
import { SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import { DeclaredUrl } from "@skapi/skill/loader/settings";
import { runsPrograms, withPermissions } from "@skapi/skill/permissions";
import type { Skill } from "@skapi/skill/skill";
import type { Catalog } from "../owner/catalog/catalog.ts";
import {
  findByNameOrPath,
  findForApproval,
  type Loadable,
  loadable,
  referenceTo,
} from "./approvals.ts";
import { withConnectors } from "./connectors.ts";
import { allowedAmong, siblingNames } from "./siblings.ts";
import { withinPlugin } from "@skapi/skill/needs/placeholders";
import { nameInSkill } from "@skapi/skill/plugin";
import { isAbsolute, posix, relative } from "node:path";
import { npmName } from "@skapi/jail/node-packages";
import { packageName } from "@skapi/jail/python-packages";
import { realPath } from "@skapi/host/paths";
import { SKILL_FILE } from "@skapi/skill/loader/find";
import { preparePrograms } from "@skapi/tools/programs/prepare";

/** The version that is served, if one is. */
export function findTied(catalog: Catalog, reference: string): Loadable {
  return tied(catalog, loadable(findByNameOrPath(catalog, reference), reference));
}

function tied(catalog: Catalog, entry: Loadable): Loadable {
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

/** A path as the owner typed it, as a name in the skill's folder. */
function nameIn(skill: Skill, given: string): string {
  const { folder = "/", plugin } = skill;
  const inPlugin = plugin && withinPlugin(given);
  if (inPlugin) return nameInSkill(skill, inPlugin) || ".";
  const name = isAbsolute(given) ? relative(folder, realPath(given)) : given;
  return posix.normalize(name).replace(/\/$/, "");
}

function shareable(skill: Skill, given: string): string {
  const path = nameIn(skill, given);
  const refusal = (cause: string): SkapiError =>
    new SkapiError("USAGE", `--share ${given}: ${cause}`);
  if (SKILL_FILE.test(path) || path === ".") {
    throw refusal("SKILL.md is never shared. Name other files or folders, such as assets.");
  }
  const names = skill.folder
    ? [...skill.files.keys()].filter((name) => coversName(path, name))
    : [];
  if (names.length === 0) {
    throw refusal("the skill has no such file. Give a path within its folder, such as assets.");
  }
  const kept = names.filter((name) => skill.marks.private.some((mark) => coversName(mark, name)));
  if (kept.length === names.length) throw refusal("skapi.private in its SKILL.md keeps that in.");
  return path;
}

function checkSuits(
  skill: Skill,
  wanted: PermissionChange["switches"][number],
  hasSiblings: boolean,
): void {
  const refusal = (cause: string): SkapiError =>
    new SkapiError("CONFLICT", `${skill.view.name} cannot use ${wanted}. ${cause}`);
  if ((wanted === "workspace" || wanted === "sessions") && !skill.suits[wanted]) {
    throw refusal(`Its handler has to ask for it, with ${wanted}: true in the skapi: block.`);
  }
  if (wanted === "scripts" && skill.scripts.size === 0 && !hasSiblings) {
    throw refusal(skill.folder ? "It has none." : "It is served without a folder, so it has none.");
  }
}

/** A package that is named again is replaced, with its version. */
function withPackages(
  before: string[],
  given: string[],
  nameOf: (one: string) => string,
): string[] {
  const replaced = new Set(given.map(nameOf));
  return [...before.filter((one) => !replaced.has(nameOf(one))), ...given];
}

function widened(skill: Skill, before: Permissions, change: PermissionChange): Permissions {
  const skills = [...new Set([...before.skills, ...change.skills])];
  for (const wanted of change.switches) checkSuits(skill, wanted, skills.length > 0);
  const after = {
    ...switched(before, change, true),
    python: withPackages(before.python, change.python, packageName),
    npm: withPackages(before.npm, change.npm, npmName),
    share: [...new Set([...before.share, ...change.share.map((path) => shareable(skill, path))])],
    skills,
    fetch: [...new Set([...before.fetch, ...urlsOf(change)])],
    tools: withConnectors(before.tools, change.tools),
  };
  const packages = (["python", "npm"] as const).find((kind) => change[kind].length > 0);
  if (packages !== undefined && !runsPrograms({ permitted: after })) {
    throw new SkapiError(
      "USAGE",
      `--${packages} is for scripts or shell. Allow one of them with it.`,
    );
  }
  return after;
}

function narrowed(skill: Skill, before: Permissions, change: PermissionChange): Permissions {
  function without(allowed: string[], given: string[], keyOf = (one: string) => one): string[] {
    const unknown = given.find((one) => !allowed.map(keyOf).includes(keyOf(one)));
    if (unknown === undefined)
      return allowed.filter((one) => !given.map(keyOf).includes(keyOf(one)));
    const others = allowed.length > 0 ? `, but ${allowed.join(", ")}` : "";
    const { name } = skill.view;
    throw new SkapiError("NOT_FOUND", `You have not allowed ${unknown} for ${name}${others}.`);
  }
  return {
    ...switched(before, change, false),
    python: without(before.python, change.python, packageName),
    npm: without(before.npm, change.npm, npmName),
    share: without(before.share, change.share, (path) => nameIn(skill, path)),
    skills: without(before.skills, change.skills),
    fetch: without(before.fetch, urlsOf(change)),
    tools: without(before.tools, change.tools),
  };
}

/** What opens anything also approves the folder, which must be as it was when it had `digest`. */
export async function allow(
  catalog: Catalog,
  change: PermissionChange,
  digest: string | undefined,
  signal: AbortSignal,
): Promise<string> {
  const { switches, python, npm, share, skills, fetch } = change;
  const opens =
    switches.some((name) => name === "scripts" || name === "shell" || name === "web") ||
    [python, npm, share, skills, fetch, change.tools].flat().length > 0;
  function plan(): { name: string; skill: Skill; after: Permissions } {
    const { id, name, skill } = opens
      ? tied(catalog, findForApproval(catalog, change.skill))
      : findTied(catalog, change.skill);
    const named = { ...change, skills: siblingNames(catalog, skill, skills) };
    const after = widened(skill, catalog.registry.decisions.about(id).permissions, named);
    if (!opens || digest === skill.digest) return { name, skill, after };
    throw new SkapiError("CONFLICT", `${name} has changed since it was shown. Look at it again.`);
  }
  let approved: { skill: Skill; snapshot: string } | undefined;
  if (opens) {
    const planned = plan();
    const skill = withPermissions(planned.skill, planned.after);
    await preparePrograms(skill, catalog.jailStore, signal);
    // A job pins them all as it begins, and need not wait for their copies then.
    for (const sibling of planned.after.skills.flatMap(
      (one) => catalog.surroundings.served.get(one) ?? [],
    ))
      await catalog.snapshots.keep(sibling);
    approved = { skill, snapshot: await catalog.snapshots.keep(skill) };
  }
  // Again, since building takes long enough for the folder or the permissions to change.
  const { name, after } = plan();
  catalog.permit(name, after, approved);
  await catalog.testJail();
  return name;
}

/** It takes effect first, whether or not the packages that remain can be built. */
export async function disallow(
  catalog: Catalog,
  change: PermissionChange,
  signal: AbortSignal,
): Promise<string> {
  const { id, name, skill } = findTied(catalog, change.skill);
  const before = catalog.registry.decisions.about(id).permissions;
  const skills = allowedAmong(catalog, before.skills, change.skills);
  const after = narrowed(skill, before, { ...change, skills });
  catalog.permit(name, after);
  if (change.python.length + change.npm.length > 0 && catalog.find(name)?.state === "served") {
    await preparePrograms(withPermissions(skill, after), catalog.jailStore, signal);
  }
  return name;
}
