import { coversName } from "@skapi/guard/covers";
import { assembleKit, hasNodePackage, hasProgram, hasPythonModule } from "@skapi/jail/kit";
import { findPrograms } from "@skapi/jail/find-program";
import { INSTALL_NPM, npmName } from "@skapi/jail/node-packages";
import { openJail } from "@skapi/jail/open";
import { INSTALL_UV, packageName } from "@skapi/jail/python-packages";
import type { Need, Readiness } from "@skapi/protocol/control/permissions";
import { firstFew } from "@skapi/protocol/first-few";
import { shellWord } from "@skapi/protocol/shell";
import { isShared, packagesOf, runsPrograms } from "../permissions.ts";
import type { Skill } from "../skill.ts";

/** What this machine lacks for a skill's programs. */
interface Shortfall {
  /** No program can run until these are mended. */
  obstacles: string[];
  lacks: string[];
  /** The packages to allow. */
  python: string[];
  npm: string[];
  isUnbuilt: boolean;
}

const NOTHING_LACKS: Shortfall = {
  obstacles: [],
  lacks: [],
  python: [],
  npm: [],
  isUnbuilt: false,
};
const MOST_NAMED = 12;

function unmet({ permitted, authority }: Skill, need: Need): Need[] {
  if (need.what === "scripts" || need.what === "shell") return permitted[need.what] ? [] : [need];
  const urls = [...authority.fetch, ...authority.tolerate.fetch];
  const isMet = (value: string): boolean =>
    need.what === "share"
      ? permitted.share.some((path) => coversName(path, value))
      : urls.some((url) => URL.parse(url)?.origin === value);
  const values = need.values.filter((value) => !isMet(value));
  const isUnmet = need.values.length > 0 ? values.length > 0 : urls.length === 0;
  return isUnmet ? [{ ...need, values }] : [];
}

function lacking(kind: string, names: string[], fix: string): string[] {
  if (names.length === 0) return [];
  return [`It may use ${kind} that this machine lacks: ${firstFew(names, MOST_NAMED)}. ${fix}`];
}

/** Where the jail cannot seal a skill, a script sees only the shared files. */
function unsealedLack(skill: Skill, why: string | undefined): string[] {
  const wantsScripts =
    skill.permitted.scripts || skill.expects.needs.some(({ what }) => what === "scripts");
  const kept = [...skill.scripts.keys()].filter((name) => !isShared(skill, name));
  if (why === undefined || !wantsScripts || kept.length === 0) return [];
  return [
    `${why} So these scripts run only if you give them to callers with --share: ${firstFew(kept)}.`,
  ];
}

async function shortfallOf(skill: Skill, store: string): Promise<Shortfall> {
  const { expects } = skill;
  const wanted = packagesOf(skill);
  const [jail, kit] = await Promise.all([openJail(), assembleKit(store, wanted)]);
  const named = new Set(wanted.python.map(packageName));
  const python = [...expects.pythonModules]
    .filter(([module, name]) => !hasPythonModule(kit, module) && !named.has(packageName(name)))
    .map(([, name]) => name);
  const npm = expects.nodePackages.filter(
    (name) => !hasNodePackage(kit, name) && !wanted.npm.map(npmName).includes(name),
  );
  const coming = new Set([...named, ...python.map(packageName), ...npm]);
  const programs = expects.programs.filter((name) => !hasProgram(kit, name) && !coming.has(name));
  const unbuilt = {
    python: wanted.python.length > 0 && kit.packages === undefined,
    npm: wanted.npm.length > 0 && kit.nodePackages === undefined,
  };
  const lacksUv = (unbuilt.python || python.length > 0) && findPrograms("uv").length === 0;
  const lacksNpm = (unbuilt.npm || npm.length > 0) && findPrograms("npm").length === 0;
  return {
    obstacles: [
      ...(jail.ok ? [] : [`No program can run here. ${jail.error}`]),
      ...(unbuilt.npm && runsPrograms(skill) ? ["Its npm packages are not installed."] : []),
      ...(unbuilt.python && runsPrograms(skill)
        ? ["Its Python packages are not built for this machine's Python."]
        : []),
    ],
    lacks: [
      ...lacking("programs", programs, "Install them under /usr or /usr/local."),
      ...lacking("Node packages", npm, "--npm adds them."),
      ...lacking("Python packages", python, "--python adds them."),
      ...(lacksUv ? [`Python packages are built by uv. Run: ${INSTALL_UV}`] : []),
      ...(lacksNpm ? [`Node packages are installed by npm. Run: ${INSTALL_NPM}`] : []),
      ...unsealedLack(skill, jail.ok ? jail.value.whyUnsealed : undefined),
    ],
    python,
    npm,
    isUnbuilt: unbuilt.python || unbuilt.npm,
  };
}

function allowLine(
  skill: Skill,
  needs: Need[],
  { python, npm, isUnbuilt }: Shortfall,
): string | null {
  // Allowing either of these again builds the packages.
  const switches = (["scripts", "shell"] as const).filter(
    (what) => needs.some((need) => need.what === what) || (isUnbuilt && skill.permitted[what]),
  );
  const words = [
    ...switches,
    ...(python.length > 0 ? ["--python", python.map(shellWord).join(",")] : []),
    ...(npm.length > 0 ? ["--npm", npm.map(shellWord).join(",")] : []),
    ...needs.flatMap(({ what, values }) => values.flatMap((one) => [`--${what}`, shellWord(one)])),
  ];
  return words.length === 0
    ? null
    : ["skapi skill allow", shellWord(skill.view.name), ...words].join(" ");
}

/** What the skill seems to need, and has not been allowed. */
export function unmetNeeds(skill: Skill): Need[] {
  return skill.expects.needs.flatMap((need) => unmet(skill, need));
}

/** Whether a skill will work on this machine with what it is allowed. It changes nothing. */
export async function readinessOf(skill: Skill, store: string): Promise<Readiness> {
  const needs = unmetNeeds(skill);
  const wouldRun =
    runsPrograms(skill) || needs.some(({ what }) => what === "scripts" || what === "shell");
  const shortfall = wouldRun ? await shortfallOf(skill, store) : NOTHING_LACKS;
  return {
    ready: needs.length + shortfall.obstacles.length === 0,
    needs,
    lacks: [...shortfall.obstacles, ...shortfall.lacks],
    command: allowLine(skill, needs, shortfall),
  };
}
