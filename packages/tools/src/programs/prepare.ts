import { installNodePackages } from "@skapi/jail/node-packages";
import { openJail } from "@skapi/jail/open";
import { buildPackages } from "@skapi/jail/python-packages";
import { SkapiError } from "@skapi/protocol/errors";
import { packagesOf, runsPrograms } from "@skapi/skill/permissions";
import type { Skill } from "@skapi/skill/skill";

/** Does all that is slow or needs the network, so that no call has to. Rejects with the fix. */
export async function preparePrograms(
  skill: Skill,
  store: string,
  signal: AbortSignal,
): Promise<void> {
  if (!runsPrograms(skill)) return;
  const jail = await openJail();
  if (!jail.ok) throw new SkapiError("CHECK_FAILED", `No program can run here. ${jail.error}`);
  const { python, npm } = packagesOf(skill);
  if (python.length > 0) await buildPackages(store, python, signal);
  if (npm.length > 0) await installNodePackages(store, npm, signal);
}
