import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { claimHome } from "./claim.ts";
import { storageError } from "../home/database.ts";
import { forgetEndpoint, type Service } from "../loopback/endpoint.ts";
import { checkLoopback } from "../loopback/usable.ts";
import type { Home } from "../home/home.ts";
import { keepChecking } from "./database-checks.ts";
import { inodeAt, whenLost } from "./file-watch.ts";
import { keep, type ProcessKeeper } from "./keeper.ts";
import { holdRelay, relayDir } from "./local-relay.ts";
import { type Lock, lockService } from "../home/lock.ts";
import { echoToStderr, openLog } from "../home/log.ts";
import { INSTALLED_AT, isReplaced, untilInstalled, watchInstallation } from "./upgrade.ts";
import { type AgentChoice, chooseAgent, saveAgentChoice } from "../home/agent-choice.ts";

export interface StartOptions extends AgentChoice {
  /** Paths that the core is about to be handed. It reads them while it waits for the bridge. */
  expected?: string[] | undefined;
}

export interface SuperviseOptions extends StartOptions {
  /**
   * With `["bridge"]` the core is this process's own: the supervisor holds the core's lock for it,
   * prints nothing, and leaves signals alone.
   */
  services?: readonly Service[];
  /** The children's environment. */
  env?: NodeJS.ProcessEnv;
  /** With false, the caller handles SIGTERM, SIGINT and SIGHUP. */
  signals?: boolean;
  /** Stops it, even while it is starting. */
  signal?: AbortSignal;
}

export interface Supervisor {
  /** Drains the core, then stops the bridge. */
  stop(): Promise<void>;
  /** Resolves once all has stopped, by `stop` or by a signal. */
  ended: Promise<void>;
}

const STOP_SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const;
const UPGRADING =
  `skapi's files have changed, and it starts again once all are in ${INSTALLED_AT}. ` +
  "If skapi has moved, run: skapi stop && skapi serve --detach";

/** Resolves once every service is ready. A failed first start rejects with the child's own error. */
export async function supervise(home: Home, options: SuperviseOptions = {}): Promise<Supervisor> {
  const embedded = options.services?.includes("core") === false;
  const given = options.env ?? process.env;
  // The children have another working directory.
  const env = { ...given, SKAPI_RELAY_DIR: relayDir(given) };
  chooseAgent(home, options);
  await checkLoopback();
  let claim = await claimHome(home, embedded ? "embedded" : "daemon");
  // The caller tells the user of the start and the stop. What comes between is shown from here.
  const record = openLog(home.log);
  const log = embedded ? record : openLog(home.log, echoToStderr);

  const ended = Promise.withResolvers<void>();
  let core: ProcessKeeper | undefined;
  let bridge: ProcessKeeper | undefined;
  let coreLock: Lock | undefined;
  let relay: Promise<Lock | undefined> | undefined;
  let undo: (() => void) | undefined;
  let upgrading: Promise<void> | undefined;
  const stopping = new AbortController();

  /** Calls wait on the network meanwhile. A core that is embedded keeps the bridge of its version. */
  function followUpgrade(): Promise<void> | undefined {
    async function follow(): Promise<void> {
      await core?.restart(UPGRADING);
      await bridge?.restart(UPGRADING);
      await untilInstalled(stopping.signal);
      upgrading = undefined;
    }
    return (upgrading ??= !embedded && isReplaced() ? follow() : undefined);
  }

  function findLoss(): "home" | "claim" | Service | undefined {
    if (claim.isLost())
      return core?.lost() === "core.db" || inodeAt(home.bridge) === undefined ? "home" : "claim";
    return bridge?.lost() ? "bridge" : core?.lost() ? "core" : undefined;
  }

  /** Without its lock, this daemon cannot be stopped, and a second one can start beside it. */
  async function mendLoss(loss: "home" | "claim" | Service): Promise<void> {
    try {
      if (loss === "home") throw new Error(`${home.dir} was moved, replaced or deleted.`);
      if (loss !== "claim") {
        const keeper = { core, bridge }[loss];
        return await keeper?.restart(`${keeper.lost()} was deleted or damaged`);
      }
      claim.letGo();
      claim = await claimHome(home, "daemon");
      if (stopping.signal.aborted) void ended.promise.then(() => claim.letGo());
    } catch (error) {
      log("skapi", messageOf(error));
      await stop();
    }
  }

  async function windDown(): Promise<void> {
    record("skapi", "stopping");
    await core?.stop();
    await bridge?.stop();
    void relay?.then((hold) => hold?.letGo()).catch(() => {});
    undo?.();
    coreLock?.letGo();
    if (coreLock) forgetEndpoint(home, "core");
    record("skapi", "stopped");
    claim.letGo();
    for (const signal of STOP_SIGNALS) process.off(signal, onSignal);
  }

  function stop(): Promise<void> {
    if (!stopping.signal.aborted) ended.resolve(windDown());
    stopping.abort();
    return ended.promise;
  }

  function onSignal(): void {
    void stop();
  }

  try {
    options.signal?.throwIfAborted();
    options.signal?.addEventListener("abort", onSignal);
    const chosen = saveAgentChoice(home, options);
    undo = chosen.undo;
    if (embedded) coreLock = await lockService(home, "core");
    if (options.signals ?? !embedded) for (const name of STOP_SIGNALS) process.on(name, onSignal);

    const onMoved = (): void => void bridge?.restart("The relay has moved");
    const local = chosen.usesLocal;
    const relayUp = (relay = local ? holdRelay({ env, log, onMoved }) : Promise.resolve(undefined));
    const kept = (bridge = keep(home, "bridge", {
      env,
      log,
      before: followUpgrade,
      after: () => relayUp,
    }));
    if (!embedded)
      core = keep(home, "core", {
        env,
        log,
        before: followUpgrade,
        after: () => kept.ready(),
        firstArgs: options.expected,
      });
    await Promise.all([relayUp, bridge.ready(), core?.ready()]);
    undo = undefined;
  } catch (cause) {
    const error = stopping.signal.aborted
      ? new SkapiError("CANCELLED", "Stopped before it was ready.")
      : storageError(home.dir, cause);
    record("skapi", `could not start: ${messageOf(error)}`);
    await stop();
    throw error;
  }
  const { signal } = stopping;
  if (!embedded) {
    watchInstallation(() => void followUpgrade(), signal);
    void whenLost(findLoss, mendLoss, signal);
  }
  void keepChecking(
    home,
    signal,
    log,
    (service, why) => void { core, bridge }[service]?.restart(why),
  );
  record("skapi", `ready (process ${process.pid})`);
  return { stop, ended: ended.promise };
}
