// Decides, before a call starts, all that its commands will see.

import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isWithin, realPath } from "@skapi/host/paths";
import { findPrograms } from "@skapi/jail/find-program";
import type { Jail } from "@skapi/jail/jail";
import { openJail } from "@skapi/jail/open";
import { SkapiError } from "@skapi/protocol/errors";
import { toolchainVariables } from "@skapi/protocol/toolchain-variables";
import { repositoryOf } from "@skapi/workspace/git";
import { IGNORE_FILE, IgnoreRules } from "@skapi/workspace/ignore-rules";
import type { Manifest } from "@skapi/workspace/manifest";
import { hasSecretName } from "@skapi/workspace/secrets/names";
import { locate, type Whereabouts } from "@skapi/workspace/whereabouts";
import type { CommandPlan } from "./command-plan.ts";
import { findBesideSent, isVenv, NODE_MODULES, type BesideSent } from "./dependencies.ts";
import { screen } from "./hidden.ts";
import { arrange, installationOf } from "./mounts.ts";
import { CACHE, findToolchains } from "./toolchains.ts";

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
  { root, userHome, home }: Record<"root" | "userHome" | "home", string>,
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

/** The dependency folders that belong to something else: behind a link, above the project, or active. */
function sharedDependencies(root: string, { dependencies }: BesideSent, active?: string): string[] {
  const above: string[] = [];
  for (let folder = root; folder !== "/"; folder = dirname(folder))
    above.push(join(dirname(folder), NODE_MODULES));
  const linked = dependencies.filter((path) => realPath(path) !== path);
  return [...linked, ...above, ...(active ? [active] : [])].filter((path) => existsSync(path));
}

/** Throws, with the cause, where the commands could not run, or only by seeing too much. */
export async function planCommands(
  request: CommandsRequest,
  { place, sent, home }: SentProject,
): Promise<CommandPlan> {
  await callersJail();
  const { root } = place;
  if (RESERVED.some((one) => isWithin(root, one)))
    throw refusal(`A command cannot run in ${root} itself. Send a project's folder with --dir.`);
  const env = toolchainVariables(request.env);
  const userHome = realPath(env["HOME"] ?? homedir());
  const rules = IgnoreRules.ofSkapi(root);
  const given = request.runWith.map((typed) => {
    const path = realPath(typed);
    const why = whyNotShown(path, { root, userHome, home }, rules);
    if (why !== undefined) throw refusal(`--run-with cannot show ${typed}: ${why}.`);
    return path;
  });
  const isGiven = (path: string): boolean => given.some((one) => isWithin(one, realPath(path)));

  const beside = await findBesideSent(root, sent, rules);
  const own = beside.dependencies.filter((path) => realPath(path) === path);
  const shared = sharedDependencies(root, beside, env["VIRTUAL_ENV"]);
  const venvs = [...new Set([...[...shared, ...given].filter(isGiven), ...own])].filter(isVenv);
  const path = (env["PATH"] ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  const names = new Set(sent.keys().map((one) => basename(one)));
  const hasSent = (name: RegExp): boolean => names.values().some((one) => name.test(one));
  const named = request.commands.map(([program = ""]) => program);
  const repository = repositoryOf(root) ?? root;
  const project = isWithin(repository, userHome) ? root : repository;
  const isCallers = (one: string): boolean => !isWithin(project, realPath(one)) || isGiven(one);
  const toolchains = await findToolchains(
    { root, home: userHome, env, path, venvs, hasSent, isCallers },
    named.map((one) => basename(one)),
  );

  const bins = [
    ...venvs.map((venv) => join(venv, "bin")),
    ...toolchains.flatMap((toolchain) => toolchain.bins),
    ...path,
    join(root, NODE_MODULES, ".bin"),
  ];
  const find = (name: string): string | undefined =>
    name.includes("/")
      ? findPrograms(basename(name), [dirname(resolve(root, name))])[0]
      : findPrograms(name, bins)[0];
  const isOfProject = (program: string): boolean =>
    sent.has(relative(root, program)) || own.some((folder) => isWithin(folder, program));
  const reasons = new Map<string, string>();
  const reached = [...request.runWith, ...shared.filter(isGiven)];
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
  for (const name of named) {
    const program = find(name);
    if (program === undefined) throw refusal(`--run names ${name}, and there is no such program.`);
    const venv = [program, realpathSync(program)].map((one) => dirname(dirname(one))).find(isVenv);
    if (venv !== undefined && !venvs.some((one) => realPath(one) === realPath(venv)))
      throw refusal(`${name} is in a venv that is not shown. To show it, add --run-with ${venv}.`);
    if (isWithin(root, program) && !isOfProject(program) && !isGiven(program))
      throw refusal(`${program} is not among the files that are sent. Show it with --run-with.`);
    showProgram(program, "the command's program");
  }

  const { shown, concealed, symlinks, isSeen } = arrange([...reasons.keys()], reached, {
    root,
    userHome,
    home,
    isGiven,
  });
  const isUsed = (bin: string): boolean =>
    existsSync(bin) && (isSeen(realPath(bin)) || reached.some((one) => dirname(one) === bin));
  const heldBack = (place.heldBack ?? []).map((one) => locate(place, one));
  const generated = beside.generated.filter((one) => !heldBack.includes(one));
  const suggested = [
    ...generated
      .slice(0, MOST_GENERATED)
      .map((one) => ({ path: one, reason: "it is code that git ignores, so it is not sent" })),
    ...shared.map((one) => ({ path: one, reason: "it may hold the project's dependencies" })),
    ...toolchains.flatMap((toolchain) => toolchain.suggested ?? []),
  ].filter((one) => existsSync(one.path) && !isSeen(realPath(one.path)));

  const plan: CommandPlan = {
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
      isDependency: own.includes(one),
    })),
    concealed,
    symlinks,
    keptBack: [...heldBack, ...beside.keptBack],
    leftOut: beside.ignored.map((one) => ({ path: one, reason: `a ${IGNORE_FILE} names it` })),
    suggested: [...new Map(suggested.map((one) => [one.path, one])).values()],
  };
  await screen(plan);
  return plan;
}
