// Decides, before a call starts, all that its commands will see.

import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isWithin, realPath } from "@skapi/host/paths";
import { findPrograms } from "@skapi/jail/find-program";
import type { Jail } from "@skapi/jail/jail";
import { openJail } from "@skapi/jail/open";
import type { ViewEntry } from "@skapi/protocol/control/command-view";
import { SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import { toolchainVariables } from "@skapi/protocol/toolchain-variables";
import { repositoryOf } from "@skapi/workspace/git";
import { IGNORE_FILE, IgnoreRules } from "@skapi/workspace/ignore-rules";
import type { Manifest } from "@skapi/workspace/manifest";
import { hasSecretName } from "@skapi/workspace/secrets/names";
import { locate, type Whereabouts } from "@skapi/workspace/whereabouts";
import type { CommandPlan } from "./command-plan.ts";
import { findBesideSent, isCondas, isVenv, NODE_MODULES, type BesideSent } from "./dependencies.ts";
import { foldersAbove, linkedPackages, pathsWrittenIn } from "./linked.ts";
import { arrange, installationOf, type CallersPlaces } from "./mounts.ts";
import { CACHE, findToolchains, type Toolchain } from "./toolchains.ts";

const SYSTEM_PATH = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"];
/** The jail makes these itself. */
const RESERVED = ["/usr", "/etc", "/tmp", "/dev/shm", "/proc", CACHE];
const MOST_GENERATED = 5;
const KERNELS = ["/dev", "/proc", "/sys", "/run"];
/** `CI` keeps a test runner from watching files for ever. */
const PLAIN_ENV = { LANG: "C.UTF-8", CI: "1", NO_COLOR: "1" };

export interface CommandsRequest {
  commands: string[][];
  /** Full paths. */
  runWith: string[];
  env: Readonly<Record<string, string>>;
}

export interface SentProject {
  place: Whereabouts;
  sent: Manifest;
  /** The real path of skapi's own folder. */
  home: string;
}

type Places = Omit<CallersPlaces, "isGiven">;

/** What this machine has for the project. */
interface Setting extends CallersPlaces {
  given: string[];
  beside: BesideSent;
  /** Dependency folders: the project's own, and those that belong to something else. */
  own: string[];
  shared: string[];
  venvs: string[];
  toolchains: (Toolchain & { name: string })[];
  /** Where programs are looked for, in order. */
  bins: string[];
}

function refusal(message: string): SkapiError {
  return new SkapiError("USAGE", `${message} Nothing was sent.`);
}

export async function callersJail(): Promise<Jail> {
  if (process.platform !== "linux") throw refusal("--run needs a jail that only Linux has.");
  const jail = await openJail();
  if (!jail.ok) throw refusal(`--run never runs a command outside a jail. ${jail.error}`);
  return jail.value;
}

function whyNotShown(
  path: string,
  { root, userHome, home }: Places,
  rules: IgnoreRules,
): string | undefined {
  if (!existsSync(path)) return "there is no such file or folder";
  if (isWithin(path, userHome)) return "it would show all of your home";
  if (path === root) return "that is the project, of which a command sees only what is sent";
  if (isWithin(home, path)) return "it is in skapi's own home";
  if (RESERVED.some((one) => isWithin(path, one)) || KERNELS.some((one) => isWithin(one, path)))
    return "the jail has its own";
  if (path.split("/").includes(".git")) return "it is in .git";
  const named = statSync(path).isDirectory() ? `${path}/` : path;
  if (rules.verdict(named) === "ignored") return `a ${IGNORE_FILE} names it`;
  return named.endsWith("/") && hasSecretName(named) ? "it is a folder of secrets" : undefined;
}

/** What is shown takes the place of the copy's own. Only a venv must, since one that is sent has no links. */
function whyInTheWay(path: string, root: string, sent: Manifest): string | undefined {
  if (!isWithin(root, path) || isVenv(path)) return undefined;
  const place = relative(root, path);
  const covered = sent.keys().find((name) => isWithin(place, name));
  return (
    covered &&
    `${covered} is sent, so a command would miss the skill's changes to it. Name only what is not sent`
  );
}

/** The dependency folders that belong to something else: behind a link, above the project, or active. */
function sharedDependencies(root: string, { dependencies }: BesideSent, active?: string): string[] {
  const above = foldersAbove(root).map((folder) => join(folder, NODE_MODULES));
  const venvsAbove = foldersAbove(root).map((folder) => join(folder, ".venv"));
  const venv = active ?? (dependencies.some(isVenv) ? undefined : venvsAbove.find(isVenv));
  const linked = dependencies.filter((path) => realPath(path) !== path);
  return [...linked, ...above, ...(venv ? [venv] : [])].filter((path) => existsSync(path));
}

/** The real paths of what `--run-with` names. */
function givenPaths(
  runWith: string[],
  whose: Places,
  sent: Manifest,
  rules: IgnoreRules,
): string[] {
  return runWith.map((typed) => {
    const path = realPath(typed);
    const why = whyNotShown(path, whose, rules) ?? whyInTheWay(path, whose.root, sent);
    if (why !== undefined) throw refusal(`--run-with cannot show ${typed}: ${why}.`);
    return path;
  });
}

async function findSetting(
  request: CommandsRequest,
  { place: { root }, sent, home }: SentProject,
): Promise<Setting> {
  const env = toolchainVariables(request.env);
  const userHome = realPath(env["HOME"] ?? homedir());
  const rules = IgnoreRules.ofSkapi(root);
  const given = givenPaths(request.runWith, { root, userHome, home }, sent, rules);
  const isGiven = (path: string): boolean => given.some((one) => isWithin(one, realPath(path)));

  const beside = await findBesideSent(root, sent, rules);
  const own = beside.dependencies.filter((path) => realPath(path) === path);
  const shared = sharedDependencies(root, beside, env["VIRTUAL_ENV"]);
  const venvs = [...new Set([...[...shared, ...given].filter(isGiven), ...own])].filter(isVenv);
  const path = (env["PATH"] ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  const names = new Set(sent.keys().map((one) => basename(one)));
  const hasSent = (name: RegExp): boolean => names.values().some((one) => name.test(one));
  const repository = repositoryOf(root) ?? root;
  const project = isWithin(repository, userHome) ? root : repository;
  const isCallers = (one: string): boolean => !isWithin(project, realPath(one)) || isGiven(one);
  const named = request.commands.map(([program = ""]) => basename(program));
  const toolchains = await findToolchains({
    root,
    home: userHome,
    env,
    path,
    venvs,
    hasSent,
    named,
    isCallers,
  });
  const bins = [
    ...venvs.map((venv) => join(venv, "bin")),
    ...toolchains.flatMap((toolchain) => toolchain.bins),
    ...path,
    join(root, NODE_MODULES, ".bin"),
  ];
  return { root, userHome, home, given, isGiven, beside, own, shared, venvs, toolchains, bins };
}

/** Why each real path is wanted, and the paths by which programs will look for them. */
function findWanted(
  request: CommandsRequest,
  sent: Manifest,
  { root, given, isGiven, own, shared, venvs, toolchains, bins }: Setting,
): { reasons: Map<string, string>; reached: string[] } {
  const find = (name: string): string | undefined =>
    name.includes("/")
      ? findPrograms(basename(name), [dirname(resolve(root, name))])[0]
      : findPrograms(name, bins)[0];
  const isOfProject = (program: string): boolean =>
    sent.has(relative(root, program)) || own.some((folder) => isWithin(folder, program));
  const reasons = new Map<string, string>();
  const reached = [
    ...request.runWith,
    ...shared.filter(isGiven),
    ...venvs.flatMap((venv) => pathsWrittenIn(venv, root)),
  ];
  const show = (one: string, reason: string): void => {
    if (!existsSync(one)) return;
    reached.push(one);
    if (!reasons.has(realpathSync(one))) reasons.set(realpathSync(one), reason);
  };
  const showProgram = (program: string, reason: string): void => {
    reached.push(program);
    if (!isOfProject(program)) show(installationOf(program), reason);
  };
  for (const folder of own) show(folder, "the project's dependencies");
  for (const one of given) show(one, "named with --run-with");
  for (const { name, shown, programs } of toolchains) {
    for (const one of shown) show(one, `part of ${name}`);
    for (const one of programs.flatMap((program) => find(program) ?? []))
      showProgram(one, `part of ${name}`);
  }
  for (const [name = ""] of request.commands) {
    const program = find(name);
    if (program === undefined) throw refusal(`--run names ${name}, and there is no such program.`);
    const venv = [program, realpathSync(program)].map((one) => dirname(dirname(one))).find(isVenv);
    if (venv !== undefined && !venvs.some((one) => realPath(one) === realPath(venv)))
      throw refusal(
        `${name} is in a venv that is not shown. To show it, add --run-with ${shellWord(venv)}.`,
      );
    const needed = [dirname(dirname(program))].find(isCondas) ?? program;
    if (isWithin(root, program) && !isOfProject(program) && !isGiven(program))
      throw refusal(
        `${program} is not among the files that are sent. To show it, add --run-with ${shellWord(needed)}.`,
      );
    if (basename(dirname(program)) === "shims" && !isOfProject(program) && !isGiven(program))
      throw refusal(
        `${program} is a version manager's shim, which does not work in a jail. Name the real ${basename(name)} by its full path, which the manager's "which" command gives.`,
      );
    showProgram(program, "the command's program");
  }
  return { reasons, reached };
}

/** What a command may need, whether or not it is shown. */
function suggestions(
  { root, beside, shared, venvs, toolchains }: Setting,
  sent: Manifest,
  heldBack: string[],
): ViewEntry[] {
  const linked = linkedPackages(root, sent, [...venvs, ...shared.filter(isVenv)]);
  const all = [
    ...beside.generated
      .filter((one) => !heldBack.includes(one))
      .slice(0, MOST_GENERATED)
      .map((one) => ({ path: one, reason: "it is code that git ignores, so it is not sent" })),
    ...shared.map((one) => ({ path: one, reason: "it may hold the project's dependencies" })),
    ...linked.map((one) => ({ path: one, reason: "the project depends on the package there" })),
    ...toolchains.flatMap((toolchain) => toolchain.suggested ?? []),
  ];
  return [...new Map(all.map((one) => [one.path, one])).values()];
}

/** Throws, with the cause, where the commands could not run, or only by seeing too much. */
export async function planCommands(
  request: CommandsRequest,
  project: SentProject,
): Promise<CommandPlan> {
  await callersJail();
  const { place, sent } = project;
  if (RESERVED.some((one) => isWithin(place.root, one)))
    throw refusal(
      `A command cannot run in ${place.root} itself. Send a project's folder with --dir.`,
    );
  const setting = await findSetting(request, project);
  const { root, userHome, given, beside, own, shared, venvs, toolchains, bins } = setting;
  const { reasons, reached } = findWanted(request, sent, setting);
  const { shown, concealed, symlinks, isSeen } = arrange([...reasons.keys()], reached, setting);
  const isUsed = (bin: string): boolean =>
    existsSync(bin) && (isSeen(realPath(bin)) || reached.some((one) => dirname(one) === bin));
  const installed = [...own, ...shared, ...venvs].map((one) => realPath(one));
  const heldBack = (place.heldBack ?? []).map((one) => locate(place, one));
  return {
    root,
    userHome,
    env: {
      ...PLAIN_ENV,
      ...Object.assign({}, ...toolchains.map((toolchain) => toolchain.env)),
      PATH: [...new Set([...bins.filter(isUsed), ...SYSTEM_PATH])].join(delimiter),
    },
    shown: shown.map((one) => ({
      path: one,
      reason: reasons.get(one) ?? "",
      isDependency: installed.includes(one) || !given.includes(one),
    })),
    concealed,
    symlinks,
    keptBack: [...heldBack, ...beside.keptBack],
    leftOut: beside.ignored.map((one) => ({ path: one, reason: `a ${IGNORE_FILE} names it` })),
    suggested: suggestions(setting, sent, heldBack).filter(
      ({ path }) => existsSync(path) && !isSeen(realPath(path)),
    ),
  };
}
