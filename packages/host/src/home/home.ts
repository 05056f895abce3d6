import { chmodSync, mkdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { SkapiError } from "@skapi/protocol/errors";
import { drawOnReserve } from "./reserve.ts";

/** Where one agent keeps everything. */
export interface Home {
  dir: string;
  /** The owner's own file; skapi never writes it. */
  config: string;
  /** The agent's name, its networks, and its keys to relays. */
  agent: string;
  /** The link of the network that a failed first start asked for. */
  wantedNetwork: string;
  coreDatabase: string;
  /** Exists while the home has skills to serve. Only `serve` starts such a home. */
  serving: string;
  /** The folder of the next three. Only the bridge opens these. */
  bridge: string;
  /** The wallet key, which owns the inbox. */
  identity: string;
  /** The SDK's own database: this installation's keys and its conversations on the first network. */
  xmtp: string;
  inbox: string;
  /** Which models have passed the test for reviewers. */
  reviewers: string;
  /** What a model has found that each version of a skill needs. */
  judgements: string;
  /** Copies of the skills that are approved, or that jobs began with. */
  snapshots: string;
  /** Where the clock stood, and how it has leapt. */
  clock: string;
  /** Locks and endpoints of running processes. */
  run: string;
  /** What the processes print when detached. */
  log: string;
}

export function homeAt(dir: string | undefined): Home {
  const root = resolve(dir || process.env["SKAPI_HOME"] || join(homedir(), ".skapi"));
  return {
    dir: root,
    config: join(root, "config.yaml"),
    agent: join(root, "agent.json"),
    wantedNetwork: join(root, "wanted-network"),
    coreDatabase: join(root, "core.db"),
    serving: join(root, "serving"),
    bridge: join(root, "bridge"),
    identity: join(root, "bridge/identity.json"),
    xmtp: join(root, "bridge/xmtp.db"),
    inbox: join(root, "bridge/inbox.db"),
    reviewers: join(root, "reviewers"),
    judgements: join(root, "judgements"),
    snapshots: join(root, "snapshots"),
    clock: join(root, "clock.json"),
    run: join(root, "run"),
    log: join(root, "daemon.log"),
  };
}

const STICKY = 0o1000;

export function createHome(home: Home): void {
  const mode = statSync(home.dir, { throwIfNoEntry: false })?.mode ?? 0;
  // Making /tmp or / private would break the machine.
  if (mode & STICKY || home.dir === "/") {
    const own = join(home.dir, "skapi");
    throw new SkapiError(
      "USAGE",
      `${home.dir} is shared, and a home is private. Try: --home ${own}`,
    );
  }
  for (const dir of [home.dir, home.bridge, home.run]) {
    mkdirSync(dir, { recursive: true });
    chmodSync(dir, 0o700);
  }
  drawOnReserve(home.dir);
}
