import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "@skapi/host/home/config-schema";
import { diskProblem, readOnlyAdvice } from "@skapi/host/home/disk";
import type { Home } from "@skapi/host/home/home";
import { runIdentityCommand } from "@skapi/host/processes/programs";
import { shellWord } from "@skapi/protocol/shell";
import { formatSize, MIB } from "@skapi/protocol/units";
import { type DoctorCheck, fault, ok, warning } from "./check.ts";

const LARGE_DATABASE_BYTES = 1024 * MIB;

/** The XMTP library, and the keys and database that only it can open. */
export async function checkBridge(home: Home): Promise<DoctorCheck[]> {
  const probe = await runIdentityCommand(home, { action: "probe" });
  if (probe.bindingProblem !== null) return [fault("binding", probe.bindingProblem)];
  const binding = ok("binding", "XMTP's native library loads");
  if (probe.identityProblem !== null) return [binding, fault("identity", probe.identityProblem)];
  if (probe.id === null) return [binding, ok("identity", "none yet; the first start makes one")];
  const size = `The XMTP database takes ${formatSize(probe.databaseBytes)}`;
  return [
    binding,
    ok("identity", probe.id),
    probe.databaseBytes < LARGE_DATABASE_BYTES
      ? ok("database", size)
      : warning("database", `${size}. Reclaim it with: skapi stop && skapi serve --detach`),
  ];
}

function filesIn(dir: string): string[] {
  return existsSync(dir) ? readdirSync(dir).map((name) => join(dir, name)) : [];
}

function holdsSecret({ model, skills, mcp_servers: servers }: Config): boolean {
  const models = [model, ...skills.values().map((skill) => skill.model)];
  const headers = [...skills.values()].flatMap((skill) => skill.headers ?? []);
  return (
    models.some((one) => one?.key !== undefined) ||
    headers.some((header) => header.value !== undefined) ||
    [...servers.values()].some((server) =>
      "url" in server
        ? server.token !== undefined || server.url.includes("?")
        : Object.keys(server.env).length > 0,
    )
  );
}

/** `written` is `config.yaml` alone, without what the environment adds. */
export function checkModes(home: Home, written: Config | undefined): DoctorCheck {
  const secrets = [
    home.dir,
    home.bridge,
    home.run,
    home.coreDatabase,
    ...filesIn(home.bridge),
    ...filesIn(home.run),
    ...(written !== undefined && holdsSecret(written) ? [home.config] : []),
  ];
  const open = secrets.filter(
    (path) => (statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o077,
  );
  const closed = secrets.find(
    (path) =>
      path !== home.config && ~(statSync(path, { throwIfNoEntry: false })?.mode ?? 0o200) & 0o200,
  );
  if (closed !== undefined) return fault("storage", readOnlyAdvice(home, closed));
  if (open.length === 0) return ok("file modes", `only you can read ${home.dir}`);
  const fix = `chmod go-rwx ${open.map(shellWord).join(" ")}`;
  return fault("file modes", `Other users can get at this agent's secrets. Run: ${fix}`);
}

export function checkDisk(home: Home): DoctorCheck {
  const problem = diskProblem(home.dir);
  return problem === undefined ? ok("disk", "there is room") : fault("disk", problem);
}
