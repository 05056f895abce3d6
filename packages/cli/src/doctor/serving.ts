import { existsSync } from "node:fs";
import { daemonControl } from "@skapi/client/daemon";
import { readinessSentences } from "@skapi/client/words/readiness";
import type { Config } from "@skapi/host/home/config-schema";
import type { Home } from "@skapi/host/home/home";
import { readEndpoint, readOutage } from "@skapi/host/loopback/endpoint";
import { findPrograms } from "@skapi/jail/find-program";
import { openJail } from "@skapi/jail/open";
import { INSTALL_UV } from "@skapi/jail/python-packages";
import type { SkillStatus } from "@skapi/protocol/control/skills";
import { SECOND } from "@skapi/protocol/units";
import { probeModel, probeWindow } from "@skapi/runner/model/probe";
import { interruption } from "../interrupt.ts";
import { type Check, fault, ok, warning } from "./check.ts";

const MODEL_PATIENCE_MS = 60 * SECOND;

function checkSkill(skill: SkillStatus): Check {
  const name = `skill ${skill.name}`;
  if (skill.problem !== null) return fault(name, skill.problem);
  const { command } = skill.readiness;
  const doubts = [
    ...readinessSentences(skill.readiness),
    ...skill.warnings,
    ...(command === null ? [] : [`Run: ${command}`]),
  ];
  return doubts.length > 0 ? warning(name, doubts.join(" ")) : ok(name, "served");
}

/** Only some skills need these, and then the lack is that skill's fault. */
export async function checkJail(): Promise<Check[]> {
  const jail = await openJail();
  const [uv] = findPrograms("uv");
  return [
    jail.ok
      ? ok("jail", `${jail.value.name} passes its self-test`)
      : warning("jail", `No skill can run scripts or a shell. ${jail.error}`),
    uv === undefined
      ? warning("uv", `No skill can be given Python packages without it. Run: ${INSTALL_UV}`)
      : ok("uv", uv),
  ];
}

export async function checkDaemon(home: Home): Promise<Check[]> {
  const outage = readOutage(home);
  if (outage !== undefined) return [fault("daemon", outage)];
  if (readEndpoint(home, "core") !== undefined) {
    const { skills, model } = await daemonControl(home)("status", {});
    const running = `running, with ${model === null ? "no model" : `the model ${model}`}`;
    return [ok("daemon", running), ...skills.map(checkSkill)];
  }
  if (!existsSync(home.serving))
    return [ok("daemon", "not running; a command that needs it starts it")];
  const cause = "It is not running, so its skills are neither served nor checked.";
  return [fault("daemon", `${cause} Start it with: skapi serve --detach`)];
}

/** A skill that needs a model and has none is that skill's fault, so none is no fault here. */
export async function checkModel(config: Config): Promise<Check> {
  if (config.model === undefined) {
    return ok(
      "model",
      "none is set in config.yaml or this shell; only a skill that uses one needs it",
    );
  }
  const signal = AbortSignal.any([interruption(), AbortSignal.timeout(MODEL_PATIENCE_MS)]);
  const problem = await probeModel(config, signal);
  if (problem !== undefined) return fault("model", problem);
  const answers = `${config.model.name} answers`;
  const cramped = await probeWindow(config, signal);
  return cramped === undefined ? ok("model", answers) : warning("model", `${answers}. ${cramped}`);
}
