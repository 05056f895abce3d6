import { existsSync } from "node:fs";
import { modelEndpoint, type ModelUser } from "@skapi/agent/model-config";
import { daemonControl } from "@skapi/client/daemon";
import { readinessSentences } from "@skapi/client/words/readiness";
import type { Config } from "@skapi/host/home/config-schema";
import type { Home } from "@skapi/host/home/home";
import { daemonDown, OutOfReach } from "@skapi/host/loopback/client";
import { readEndpoint, readOutage } from "@skapi/host/loopback/endpoint";
import { readClaimant } from "@skapi/host/processes/claim";
import { findPrograms } from "@skapi/jail/find-program";
import type { Jail } from "@skapi/jail/jail";
import { INSTALL_NPM } from "@skapi/jail/node-packages";
import { openJail } from "@skapi/jail/open";
import { INSTALL_UV } from "@skapi/jail/python-packages";
import type { HealthFault } from "@skapi/protocol/control/faults";
import type { SkillStatus } from "@skapi/protocol/control/skills";
import { SECOND } from "@skapi/protocol/units";
import { probeTools, probeWindow } from "@skapi/runner/model/probe";
import { interruption } from "../interrupt.ts";
import { type DoctorCheck, fault, ok, warning } from "./check.ts";

const MODEL_PATIENCE_MS = 60 * SECOND;

function checkSkill(skill: SkillStatus): DoctorCheck {
  const name = `skill ${skill.name}`;
  if (skill.problem !== null) return fault(name, skill.problem);
  const { command } = skill.readiness;
  const doubts = [
    ...(skill.edit ? [skill.edit.note] : []),
    ...readinessSentences(skill.readiness),
    ...skill.warnings,
    ...(command === null ? [] : [`Run: ${command}`]),
  ];
  return doubts.length > 0 ? warning(name, doubts.join(" ")) : ok(name, "served");
}

function checkInstaller(name: string, packages: string, install: string): DoctorCheck {
  const [path] = findPrograms(name);
  return path === undefined
    ? warning(name, `No skill can be given ${packages} packages without it. Run: ${install}`)
    : ok(name, path);
}

function checkSeal({ whyUnsealed }: Jail): DoctorCheck {
  if (whyUnsealed === undefined)
    return ok("scripts", "a program that a script starts cannot read the skill's files");
  const cost =
    "So a script sees only its skill's shared files, and runs only if it is one of them. Callers can get all that you share.";
  return warning("scripts", `${whyUnsealed} ${cost}`);
}

/** Only some skills need these, and then the lack is that skill's fault. */
export async function checkJail(): Promise<DoctorCheck[]> {
  const jail = await openJail();
  return [
    ...(jail.ok
      ? [ok("jail", `${jail.value.name} passes its self-test`), checkSeal(jail.value)]
      : [warning("jail", `No skill can run scripts or a shell. ${jail.error}`)]),
    checkInstaller("uv", "Python", INSTALL_UV),
    checkInstaller("npm", "Node", INSTALL_NPM),
  ];
}

/** The daemon's own list, less what an earlier check has found afresh. */
function unreported(faults: HealthFault[], earlier: DoctorCheck[]): DoctorCheck[] {
  return faults.flatMap(({ code, level: state, subject, message }) => {
    const [area = code] = code.split("_");
    const name = area === "skill" ? `skill ${subject}` : area;
    const isSame = (one: DoctorCheck): boolean =>
      one.state === state && (one.name === name || one.name.startsWith(`${name} of `));
    return earlier.some(isSame) ? [] : { name, state, detail: message };
  });
}

export async function checkReach(home: Home): Promise<DoctorCheck[]> {
  const answer = await daemonControl(home)("skills/list", {}).catch((error: unknown) => error);
  return answer instanceof OutOfReach ? [fault("daemon", answer.message)] : [];
}

export async function checkDaemon(home: Home, earlier: DoctorCheck[]): Promise<DoctorCheck[]> {
  const outage = readOutage(home);
  if (outage !== undefined) return [fault("daemon", outage)];
  if (readEndpoint(home, "core") !== undefined) {
    const { skills, model, faults } = await daemonControl(home)("status", {});
    const running = `running, with ${model === null ? "no model" : `the model ${model}`}`;
    const checks = [ok("daemon", running), ...skills.map(checkSkill)];
    return [...checks, ...unreported(faults, [...earlier, ...checks])];
  }
  if (readClaimant(home)?.kind === "daemon") return [fault("daemon", daemonDown(home).message)];
  if (!existsSync(home.serving))
    return [ok("daemon", "not running; a command that needs it starts it")];
  const cause = "It is not running, so its skills are neither served nor checked.";
  return [fault("daemon", `${cause} Start it with: skapi serve --detach`)];
}

async function checkModel(config: Config, skill?: ModelUser): Promise<DoctorCheck> {
  const name = skill === undefined ? "model" : `model of ${skill.view.name}`;
  const endpoint = modelEndpoint(config, skill);
  if (!endpoint.ok) return fault(name, endpoint.error);
  const settings =
    skill === undefined
      ? "SKAPI_MODEL, SKAPI_MODEL_URL and SKAPI_MODEL_KEY, or model:"
      : `skills.${skill.view.name}.model`;
  const advice = `Check ${settings} in config.yaml.`;
  const patience = AbortSignal.timeout(MODEL_PATIENCE_MS);
  const signal = AbortSignal.any([interruption(), patience]);
  const probe = { config, endpoint: endpoint.value, signal };
  const inTime = <Value>(asked: Promise<Value>, late: Value): Promise<Value> =>
    asked.catch((error: unknown) => (patience.aborted ? late : Promise.reject(error as Error)));
  const model = endpoint.value.name;
  const defect = await inTime(probeTools(probe), {
    isFatal: true,
    words: `${model} did not answer in time.`,
  });
  if (defect?.isFatal) return fault(name, `${defect.words} ${advice}`);
  const cramped = await inTime(probeWindow(probe), "It did not answer a long prompt in time.");
  const found = defect?.words ?? `${model} answers, calls a tool and reads its result.`;
  return defect || cramped ? warning(name, `${found} ${cramped ?? ""}`.trim()) : ok(name, found);
}

/** A skill that needs a model and has none is that skill's fault, so none is no fault here. */
export async function checkModels(config: Config): Promise<DoctorCheck[]> {
  const none = "none is set in config.yaml or this shell; only a skill that uses one needs it";
  const checks = [config.model ? await checkModel(config) : ok("model", none)];
  for (const [name, configured] of config.skills)
    if (configured.model) checks.push(await checkModel(config, { view: { name }, configured }));
  return checks;
}
