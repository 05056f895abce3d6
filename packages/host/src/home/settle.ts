import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { SkapiError } from "@skapi/protocol/errors";
import { isNetwork } from "@skapi/protocol/invite";
import { type AgentSettings, readAgent, writeAgent } from "./agent-file.ts";
import type { Home } from "./home.ts";

export interface AgentChoice {
  name?: string | undefined;
  network?: string | undefined;
}

const MAX_NAME_LENGTH = 64;

/** One spelling for each network, so that a trailing slash or a capital is no mismatch. */
function readNetwork(given: string): string {
  const text = given.trim().toLowerCase();
  if (isNetwork(text)) return text.includes("://") ? new URL(text).origin : text;
  throw new SkapiError(
    "USAGE",
    `${JSON.stringify(given)} is not a network. Give local, dev, production, or the URL of an ` +
      "XMTP node, such as http://127.0.0.1:5556.",
  );
}

function readName(given: string): string {
  const name = given.trim();
  if (name !== "" && name.length <= MAX_NAME_LENGTH && !/\p{Cc}/u.test(name)) return name;
  throw new SkapiError("USAGE", `A name is one line of 1 to ${MAX_NAME_LENGTH} characters.`);
}

/** The settings that a start would have. Refuses a bad choice, and changes nothing. */
export function chooseAgent(home: Home, { name, network }: AgentChoice): AgentSettings {
  const known = readAgent(home);
  const wanted = network === undefined ? undefined : readNetwork(network);
  if (known && wanted !== undefined && wanted !== known.network) {
    throw new SkapiError(
      "NETWORK_MISMATCH",
      `${home.dir} is on the network ${known.network}, not ${wanted}. An identity belongs to one ` +
        `network, so use another home: skapi --home <dir> serve --network ${wanted}`,
    );
  }
  return {
    // Peers see the name, so it is never taken from the user's or the machine's.
    name:
      name === undefined
        ? (known?.name ?? `agent-${randomBytes(2).toString("hex")}`)
        : readName(name),
    network: wanted ?? known?.network ?? "local",
  };
}

/** Stores the choice. After a first start that failed, `undo` makes the home new again. */
export function settleAgent(
  home: Home,
  choice: AgentChoice,
): { agent: AgentSettings; undo: () => void } {
  const known = readAgent(home);
  const agent = chooseAgent(home, choice);
  const hadData = readdirSync(home.bridge).length > 0 || existsSync(home.coreDatabase);
  if (known?.name !== agent.name) writeAgent(home, agent);

  function undo(): void {
    if (known !== undefined) return;
    rmSync(home.agent, { force: true });
    if (hadData) return;
    // Beside no key, a core database would read as an agent that has lost its key.
    for (const suffix of ["", "-wal", "-shm"]) rmSync(home.coreDatabase + suffix, { force: true });
    // No peer has heard of these keys, and their database is tied to the network that failed.
    for (const entry of readdirSync(home.bridge)) {
      rmSync(join(home.bridge, entry), { recursive: true, force: true });
    }
  }
  return { agent, undo };
}
