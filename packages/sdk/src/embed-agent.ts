import { homeAt } from "@skapi/host/home/home";
import type { Control } from "@skapi/protocol/control-api";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { formatExactly } from "@skapi/protocol/json-text";
import type { Skill as ServedSkill } from "@skapi/skill/skill";
import type { Agent } from "./agent.ts";
import { Attachment } from "./attachment.ts";
import { closureOf, type Skill } from "./define-skill.ts";
import { openAgent } from "./open-agent.ts";

export interface EmbedOptions {
  /** The folder for its identity, its records and `config.yaml`. Made if need be. */
  home: string;
  /** What peers see it called. A home remembers it. */
  name?: string | undefined;
  /** A new home's: `local` (the default), a relay's link, `dev`, `production` or a node's URL. */
  network?: string | undefined;
  skills?: readonly Skill[] | undefined;
  /** The folder of the `local` network (default: `SKAPI_RELAY_DIR`, or `~/.skapi-relay`). */
  relayDir?: string | undefined;
  /** The agent can no longer store anything, and closes. The default is a process warning. */
  onFatal?: ((error: unknown) => void) | undefined;
}

async function buildSkills(skills: readonly Skill[]): Promise<ServedSkill[]> {
  const { closureSkill } = await import("@skapi/skill/closure");
  const built = new Map<string, ServedSkill>();
  for (const closure of skills.map(closureOf)) {
    try {
      if (built.has(closure.name)) throw new Error("Two skills have this name. Rename one.");
      built.set(closure.name, closureSkill(closure));
    } catch (cause) {
      throw new SkapiError("BAD_SKILL", `${closure.name}: ${messageOf(cause)}`, { cause });
    }
  }
  return [...built.values()];
}

/** As over HTTP: a `Date` is text, `undefined` is absent, and no object is shared with the core. */
function byValue(control: Control): Control {
  const copy = <Value>(value: Value): Value => JSON.parse(formatExactly(value)) as Value;
  return async (name, input, signal) => copy(await control(name, copy(input), signal));
}

/** Runs an agent in this program, with its bridge as a child process, until `close`. */
export async function embedAgent(options: EmbedOptions): Promise<Agent> {
  if (!options?.home) {
    throw new SkapiError("USAGE", 'embedAgent needs a folder of its own: { home: "./agent" }');
  }
  const {
    name,
    network,
    relayDir,
    onFatal = (error) => process.emitWarning(messageOf(error)),
  } = options;
  const home = homeAt(options.home);
  const skills = await buildSkills(options.skills ?? []);
  const env = { ...process.env, ...(relayDir && { SKAPI_RELAY_DIR: relayDir }) };

  const { supervise } = await import("@skapi/host/processes/supervisor");
  const supervising = supervise(home, { name, network, env, services: ["bridge"] });
  let attachment: Attachment | undefined;
  try {
    // The core's modules load while the bridge starts.
    const [{ startCore }, supervisor] = await Promise.all([
      import("@skapi/core/start"),
      supervising,
    ]);
    const core = await startCore(home, {
      skills,
      onFatal(error) {
        // Not at once: the core is in the middle of the write that failed.
        setImmediate(() => {
          attachment?.close(error).catch(() => {});
          onFatal(error);
        });
      },
    });
    attachment = new Attachment(byValue(core.control), () =>
      core.stop().finally(() => supervisor.stop()),
    );
    return await openAgent(attachment, home);
  } catch (error) {
    await (attachment?.close() ?? supervising.then((supervisor) => supervisor.stop())).catch(
      () => {},
    );
    throw error;
  }
}
