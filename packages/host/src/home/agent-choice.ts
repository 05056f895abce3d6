import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { SkapiError } from "@skapi/protocol/errors";
import { formatLink, type JoinedNetwork, joinedBy, readLink } from "@skapi/protocol/network";
import { KIB } from "@skapi/protocol/units";
import { readTextFile, writePrivateFile } from "../files.ts";
import { type AgentSettings, readAgent, readNetworks, writeAgent } from "./agent-file.ts";
import type { Home } from "./home.ts";

export interface AgentChoice {
  name?: string | undefined;
  /** A network, or the link of a relay. */
  network?: string | undefined;
}

const MAX_NAME_LENGTH = 64;

function readName(given: string): string {
  const name = given.trim();
  if (name !== "" && name.length <= MAX_NAME_LENGTH && !/\p{Cc}/u.test(name)) return name;
  throw new SkapiError("USAGE", `A name is one line of 1 to ${MAX_NAME_LENGTH} characters.`);
}

/** A start changes no networks of a used home, so that a slip cannot put its skills on one. */
function checkJoined(home: Home, joined: JoinedNetwork[], given: string): void {
  const { network, key } = readLink(given);
  const found = joined.find((one) => one.network === network);
  if (found !== undefined && (key === undefined || found.keys.includes(key))) return;
  const state = found
    ? `has another key to ${network}`
    : `is on ${joined.map((one) => one.network).join(" and ")}, not ${network}`;
  const link = key === undefined ? network : "<link>";
  throw new SkapiError(
    "NETWORK_MISMATCH",
    `${home.dir} ${state}. Add it, keeping the same identity, with: skapi network add ${link}`,
  );
}

/** What a start in a new home joins. After a failed one it is that again, and never `local`. */
export function firstLink(home: Home, given?: string): string {
  if (given !== undefined) return given;
  return existsSync(home.wantedNetwork) ? readTextFile(home.wantedNetwork, KIB) : "local";
}

/** The settings that a start would have. Refuses a bad choice, and changes nothing. */
export function chooseAgent(home: Home, { name, network }: AgentChoice): AgentSettings {
  const known = readAgent(home);
  if (known && network !== undefined) checkJoined(home, readNetworks(home), network);
  return {
    // Peers see the name, so it is never taken from the user's or the machine's.
    name:
      name === undefined
        ? (known?.name ?? `agent-${randomBytes(2).toString("hex")}`)
        : readName(name),
    network: known?.network ?? readLink(firstLink(home, network)).network,
  };
}

/** Stores the choice. After a first start that failed, `undo` makes the home new again. */
export function saveAgentChoice(
  home: Home,
  choice: AgentChoice,
): { usesLocal: boolean; undo: () => void } {
  const known = readAgent(home);
  const agent = chooseAgent(home, choice);
  const first = known ? undefined : readLink(firstLink(home, choice.network));
  const networks = first ? [joinedBy(first)] : readNetworks(home);
  const hadData = readdirSync(home.bridge).length > 0 || existsSync(home.coreDatabase);
  if (known?.name !== agent.name) writeAgent(home, agent, networks);
  rmSync(home.wantedNetwork, { force: true });

  function undo(): void {
    if (first === undefined) return;
    if (first.network !== "local") writePrivateFile(home.wantedNetwork, formatLink(first));
    rmSync(home.agent, { force: true });
    if (hadData) return;
    // Beside no key, a core database would read as an agent that has lost its key.
    for (const suffix of ["", "-wal", "-shm"]) rmSync(home.coreDatabase + suffix, { force: true });
    // No peer has heard of these keys, and their database is tied to the network that failed.
    for (const entry of readdirSync(home.bridge)) {
      rmSync(join(home.bridge, entry), { recursive: true, force: true });
    }
  }
  // The bridge holds the embedded relay itself if the home has joined it later.
  const usesLocal =
    agent.network === "local" && networks.some(({ network }) => network === "local");
  return { usesLocal, undo };
}
