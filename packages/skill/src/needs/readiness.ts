import { coversName } from "@skapi/guard/covers";
import { assembleKit, hasNodePackage, hasProgram, hasPythonModule } from "@skapi/jail/kit";
import { findPrograms } from "@skapi/jail/find-program";
import { INSTALL_NPM, npmName } from "@skapi/jail/node-packages";
import { openJail } from "@skapi/jail/open";
import { INSTALL_UV, isRequirement, packageName } from "@skapi/jail/python-packages";
import type { Need, Readiness } from "@skapi/protocol/control/permissions";
import { firstFew } from "@skapi/protocol/first-few";
import { shellWord } from "@skapi/protocol/shell";
import { isShared, packagesOf, runsPrograms } from "../permissions.ts";
import type { Skill } from "../skill.ts";
import { isJudgeable, type Judgement, keptJudgement, type SkillWant } from "./judgement.ts";
import type { CodeUses } from "./needs.ts";
import { packageOf } from "./packages.ts";
import { allowCommandFor, type Givable, servedSibling, type Unmet, unmetPart } from "./unmet.ts";

/** The home, as far as a verdict rests on it. */
export interface ReadinessHome extends Givable {
  jailStore: string;
  judgements: string;
}

/** A need, and what its programs use. */
type Wanted = Need & Partial<CodeUses>;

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
const NO_HISTORY =
  "Its scripts run git, and will find no repository. They get one only if you also allow shell and the client gives --base, and it has no commit from before that base.";

export const NOT_LOADED: Readiness = {
  ready: false,
  needs: [],
  lacks: [],
  command: null,
  helps: [],
  helpsCommand: null,
  senseless: null,
  unjudged: false,
};

function lacking(kind: string, names: string[], fix: string): string[] {
  if (names.length === 0) return [];
  return [`It may use ${kind} that this machine lacks: ${firstFew(names, MOST_NAMED)}. ${fix}`];
}

/** Where the jail cannot seal a skill, a script sees only the shared files. */
function unsealedLack(skill: Skill, wantsScripts: boolean, why: string | undefined): string[] {
  const kept = [...skill.scripts.keys()].filter((name) => !isShared(skill, name));
  if (why === undefined || !wantsScripts || kept.length === 0) return [];
  return [
    `${why} So these scripts run only if you give them to callers with --share: ${firstFew(kept)}.`,
  ];
}

function unbuiltIn(
  kit: Awaited<ReturnType<typeof assembleKit>>,
  wanted: ReturnType<typeof packagesOf>,
): Record<"python" | "npm", boolean> {
  return {
    python: wanted.python.length > 0 && kit.packages === undefined,
    npm: wanted.npm.length > 0 && kit.nodePackages === undefined,
  };
}

async function shortfallOf(skill: Skill, wants: Wanted[], store: string): Promise<Shortfall> {
  const runs = (what: "scripts" | "shell"): boolean =>
    skill.permitted[what] || wants.some((want) => want.what === what);
  if (!runs("scripts") && !runs("shell")) return NOTHING_LACKS;
  const shared = wants.flatMap(({ what, values }) => (what === "share" ? values : []));
  const ofScripts = [...skill.expects.scriptUses]
    .filter(
      ([name]) =>
        runs("scripts") || isShared(skill, name) || shared.some((path) => coversName(path, name)),
    )
    .map(([, uses]) => uses);
  const used = (kind: keyof CodeUses): string[] => [
    ...new Set([...ofScripts, ...wants].flatMap((uses) => uses[kind] ?? [])),
  ];
  const wanted = packagesOf(skill);
  const [jail, kit] = await Promise.all([openJail(), assembleKit(store, wanted)]);
  const named = new Set(wanted.python.map(packageName));
  const own = new Set(skill.scripts.keys().flatMap((name) => name.match(/\w+(?=\.py$)/) ?? []));
  const packages = used("python")
    .filter((module) => !own.has(module) && !hasPythonModule(kit, module))
    .map((module) => packageOf(module, skill.body))
    .filter((name) => isRequirement(name) && !named.has(packageName(name)));
  const python = [...new Set(packages)];
  const npm = used("npm").filter(
    (name) => !hasNodePackage(kit, name) && !wanted.npm.map(npmName).includes(name),
  );
  const coming = new Set([...named, ...python.map(packageName), ...npm]);
  const programs = used("programs").filter((name) => !hasProgram(kit, name) && !coming.has(name));
  const unbuilt = unbuiltIn(kit, wanted);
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
      ...(!runs("shell") && used("programs").includes("git") ? [NO_HISTORY] : []),
      ...(lacksUv ? [`Python packages are built by uv. Run: ${INSTALL_UV}`] : []),
      ...(lacksNpm ? [`Node packages are installed by npm. Run: ${INSTALL_NPM}`] : []),
      ...unsealedLack(skill, runs("scripts"), jail.ok ? jail.value.whyUnsealed : undefined),
    ],
    python,
    npm,
    isUnbuilt: unbuilt.python || unbuilt.npm,
  };
}

function allowLine(skill: Skill, unmet: Unmet[], shortfall: Shortfall): string | null {
  const { python, npm, isUnbuilt } = shortfall;
  const { switches = [], options = [] } = Object.groupBy(unmet, ({ words }) =>
    words.length === 1 ? "switches" : "options",
  );
  // Allowing either of these again builds the packages.
  const again = (["scripts", "shell"] as const).filter(
    (what) => isUnbuilt && skill.permitted[what],
  );
  const words = [
    ...new Set([...again, ...switches.flatMap((one) => one.words)]),
    ...(python.length > 0 ? ["--python", python.map(shellWord).join(",")] : []),
    ...(npm.length > 0 ? ["--npm", npm.map(shellWord).join(",")] : []),
    ...options.flatMap((one) => one.words),
  ];
  return words.length === 0 ? null : allowCommandFor(skill, words);
}

/** As after an upgrade of this machine's Python. Undefined if its programs have their packages. */
export async function unbuiltPackages(skill: Skill, store: string): Promise<string | undefined> {
  const wanted = packagesOf(skill);
  if (!runsPrograms(skill) || wanted.python.length + wanted.npm.length === 0) return undefined;
  const { python, npm } = unbuiltIn(await assembleKit(store, wanted), wanted);
  const again = allowCommandFor(skill, [skill.permitted.scripts ? "scripts" : "shell"]);
  return python || npm ? `Its packages are not built for this machine. Run: ${again}` : undefined;
}

/** What the skill's text says outright that it needs, and it has not been allowed. */
export function unmetNeeds(skill: Skill): Need[] {
  const nothing = { served: new Map<string, Skill>(), servers: [] };
  return skill.expects.needs.filter((need) => unmetPart(skill, need, nothing).length > 0);
}

/** A model's words are marked as such, since the skill may have put them in its mouth. */
function modelSays(words: string): string {
  return `your model says "${words}"`;
}

function wantsAt(
  level: SkillWant["level"],
  judgement: Judgement | undefined,
): Wanted[] | undefined {
  return judgement?.wants
    .filter((want) => want.level === level)
    .map(({ why, names, ...want }) => ({ ...want, why: modelSays(why), values: names }));
}

/** A sibling lends no authority, so the skill that brings it in needs what it needs. One want a kind. */
function withSiblings(skill: Skill, own: Wanted[], home: ReadinessHome): Wanted[] {
  const all = [...own];
  const seen = new Set([skill.view.name]);
  for (const { what, values } of all) {
    for (const sibling of what === "skills" ? values.map((one) => servedSibling(home, one)) : []) {
      if (sibling === undefined || seen.has(sibling.view.name)) continue;
      seen.add(sibling.view.name);
      const why = `it brings in ${sibling.view.name}, which needs that`;
      const wants = wantsAt("needed", keptJudgement(home.judgements, sibling));
      const lent = (wants ?? sibling.expects.needs).filter((want) => want.what !== "share");
      all.push(...lent.map((want) => ({ ...want, why })));
    }
  }
  return Array.from(Map.groupBy(all, ({ what }) => what).values(), (same) => {
    const union = (key: "values" | keyof CodeUses): string[] => [
      ...new Set(same.flatMap((want) => want[key] ?? [])),
    ];
    const uses = { python: union("python"), npm: union("npm"), programs: union("programs") };
    return { ...same[0]!, values: union("values"), ...uses };
  });
}

/** Whether a skill will work on this machine with what it is allowed. It asks no model. */
export async function readinessOf(skill: Skill, home: ReadinessHome): Promise<Readiness> {
  const judgement = isJudgeable(skill) ? keptJudgement(home.judgements, skill) : undefined;
  if (judgement?.remote === "senseless")
    return { ...NOT_LOADED, senseless: modelSays(judgement.job) };
  const unmetOf = (wants: Wanted[]): Unmet[] =>
    wants.flatMap(({ what, why, values }) => unmetPart(skill, { what, why, values }, home));

  const needed = withSiblings(skill, wantsAt("needed", judgement) ?? skill.expects.needs, home);
  const helpful = wantsAt("helps", judgement) ?? [];
  const [needs, helps] = [unmetOf(needed), unmetOf(helpful)];
  const shortfall = await shortfallOf(skill, needed, home.jailStore);
  const command = allowLine(skill, needs, shortfall);
  const fuller =
    helpful.length > 0
      ? await shortfallOf(skill, [...needed, ...helpful], home.jailStore)
      : shortfall;
  const helpsCommand = allowLine(skill, [...needs, ...helps], fuller);
  return {
    ready: needs.length + shortfall.obstacles.length === 0,
    needs: needs.map(({ need }) => need),
    lacks: [...needs.flatMap(({ advice }) => advice), ...shortfall.obstacles, ...shortfall.lacks],
    command,
    helps: helps.map(({ need }) => need),
    helpsCommand: helpsCommand === command ? null : helpsCommand,
    senseless: null,
    unjudged: isJudgeable(skill) && judgement === undefined,
  };
}
