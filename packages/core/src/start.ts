import { readAgent } from "@skapi/host/home/agent-file";
import { loadConfig } from "@skapi/host/home/config";
import type { Config } from "@skapi/host/home/config-schema";
import { writeEndpoint } from "@skapi/host/loopback/endpoint";
import type { Home } from "@skapi/host/home/home";
import { openLog } from "@skapi/host/home/log";
import { SettledTime } from "@skapi/host/home/settled-time";
import { dispatch, loopbackServer } from "@skapi/host/loopback/server";
import { type Control, CONTROL_ROUTES } from "@skapi/protocol/control-api";
import type { HealthFault } from "@skapi/protocol/control/faults";
import { SkapiError } from "@skapi/protocol/errors";
import { MIB, SECOND } from "@skapi/protocol/units";
import { MOST_CLOCK_CORRECTION_MS } from "@skapi/protocol/wire/clocks";
import { Reassembler } from "@skapi/protocol/wire/parts";
import { linkServers } from "@skapi/runner/mcp/links";
import type { Skill } from "@skapi/skill/skill";
import { Receipts } from "./caller/spending/receipts.ts";
import { serveMcpServers } from "./owner/catalog/mcp-servers.ts";
import { NameTies } from "./owner/catalog/name-ties.ts";
import { openCatalog } from "./owner/catalog/open.ts";
import type { EarlyScans } from "./owner/catalog/read-ahead.ts";
import { ownerConsole } from "./console/console.ts";
import { mountCallBatch } from "./control/call-batch.ts";
import { controlHandlers } from "./control/handlers.ts";
import { Continuity } from "./continuity.ts";
import { endUnfinishedWork, interruptRequests } from "./halt.ts";
import { Workspaces } from "./workspaces.ts";
import { keepHouse } from "./housekeeping.ts";
import { Journals } from "./owner/jobs/journals.ts";
import { HeldResults } from "./owner/jobs/held-results.ts";
import { commandOf } from "./owner/call/at-caller.ts";
import { CallQueue } from "./owner/requests/call-queue.ts";
import { recoverCalls } from "./owner/inbound.ts";
import { RateLimits } from "./owner/requests/rate-limits.ts";
import { storedChanges } from "./owner/requests/requests.ts";
import { BridgeLink, type LinkListener } from "./shared/link/bridge-link.ts";
import { routeMessage } from "./router.ts";
import { Cards } from "./caller/cards/cards.ts";
import { Exchanges } from "./caller/exchanges/exchanges.ts";
import { findJob } from "./caller/jobs/job-store.ts";
import { Jobs } from "./caller/jobs/jobs.ts";
import { OwnerLog } from "./shared/records/owner-log.ts";
import { Costs } from "./owner/costs/costs.ts";
import { Ledgers } from "./owner/records/ledgers.ts";
import { Usage } from "./owner/records/usage.ts";
import { mendStore } from "./shared/store/mend.ts";
import { Store } from "./shared/store/store.ts";
import { GuestKeys } from "./owner/access/guest-keys.ts";
import { Invites } from "./owner/access/invites.ts";
import { Okrs } from "./owner/access/okrs.ts";
import { Peers } from "./shared/peers/peers.ts";
import { Redemptions } from "./owner/access/redemption.ts";
import { HostedSessions } from "./owner/sessions/hosted.ts";
import { OwnSessions } from "./caller/sessions/own.ts";
import { TurnOrder } from "./owner/sessions/turn-order.ts";
import { keepWatch } from "./watch/watch.ts";

const DRAIN_MS = 10 * SECOND;
/** In units of the payload limit: the memory for bodies whose parts are still arriving. */
const REASSEMBLY_PAYLOADS = 8;
const LARGE_MESSAGE_LENGTH = 0.75 * MIB;
const BURST_LINES = 32;

export interface CoreOptions {
  /** The core can no longer store anything, and must be ended. */
  onFatal(error: unknown): void;
  /** A part of a large payload has come, or a large workspace is about to be sent. */
  onLargePayload?: () => void;
  /** Many calls or answers have come in one message. */
  onBurst?: () => void;
  /** While it holds, no call begins. */
  isOutdated?: () => boolean;
  /** The host program's own skills. */
  skills?: Skill[];
  /** What was read while the bridge started. */
  early?: { config: Config; scans: EarlyScans } | undefined;
}

export interface RunningCore {
  control: Control;
  stop(): Promise<void>;
}

/** No other file sees all the parts: each names the few that it takes. */
async function assemble(home: Home, options: CoreOptions) {
  const config = options.early?.config ?? loadConfig(home);
  const settings = readAgent(home);
  if (settings === undefined)
    throw new SkapiError("NOT_FOUND", `${home.dir} has no agent. Start one with: skapi serve`);

  await mendStore(home.coreDatabase);
  const store = new Store(home.coreDatabase, (error) => options.onFatal(error));
  const link = new BridgeLink(home, store);
  const { id, address } = await link.request("identity", {});
  const ownerLog = new OwnerLog(store);
  const clock = new SettledTime(home.clock, ownerLog.lastTime());
  // A node can keep a leap from settling. It has no say in when access ends.
  const settled = (): number => clock.now(link.clockOffsetMs <= -MOST_CLOCK_CORRECTION_MS);
  const continuity = new Continuity({ home, store, link, ownerLog });
  const ties = new NameTies(store, config.skills);
  const skillName = (skill: string): string => ties.nameOf(skill);
  const configured = config.peers.keys();
  const peers = new Peers({ store, ownerLog, skillName, configured, settled });
  const invites = new Invites(store, peers);
  const exchanges = new Exchanges(link);
  const receipts = new Receipts({ store, exchanges, peers });
  const cards = new Cards(store, exchanges, config.limits);
  const workspaces = new Workspaces({
    home: home.dir,
    config,
    link,
    storedChanges: (sender, request) => storedChanges(store, sender, request),
    hasJob: (job) => findJob(store, "id", job) !== undefined,
    onManyFiles: options.onLargePayload,
  });
  const skills = openCatalog(home, { config, store, ownerLog, peers, ties }, options.early?.scans);
  const held = new HeldResults({ config, store, ownerLog, stores: workspaces.stores });
  const usage = new Usage(store, config);
  const queue = new CallQueue(config.limits, options.isOutdated);
  workspaces.transfers.serve((sender, request) => commandOf(queue, sender, request)?.offer);
  const ownSessions = new OwnSessions(store);
  return {
    agent: { ...settings, id, address },
    homeDir: home.dir,
    raised: new Map<string, HealthFault>(),
    clock,
    settled,
    config,
    store,
    link,
    continuity,
    ownerLog,
    peers,
    invites,
    redemptions: new Redemptions({ store, peers, invites, ownerLog }),
    ...skills,
    toolServers: linkServers(home.dir, config, openLog(home.log)),
    sessions: new HostedSessions({
      config,
      store,
      peers,
      catalog: skills.catalog,
      stores: workspaces.stores,
    }),
    turns: new TurnOrder(),
    held,
    journals: new Journals({ config, store, stores: workspaces.stores }),
    ownSessions,
    exchanges,
    receipts,
    cards,
    workspaces,
    usage,
    costs: new Costs({ config, store, usage, peers, ownerLog }),
    guestKeys: new GuestKeys({ store, link, invites, peers, settled }),
    okrs: new Okrs(store, peers),
    ledgers: new Ledgers(store),
    limits: new RateLimits(config.limits),
    queue,
    jobs: new Jobs({
      store,
      ownSessions,
      config,
      ownerLog,
      peers,
      cards,
      exchanges,
      receipts,
      workspaces,
    }),
  };
}

/** The control API within this process. A request that still waits at the end is told so. */
function directControl(
  handlers: ReturnType<typeof controlHandlers>,
  stopped: AbortSignal,
): Control {
  const waiting = new Set<(reason: unknown) => void>();
  stopped.addEventListener("abort", () => waiting.forEach((reject) => reject(stopped.reason)));
  return async (name, input, signal) => {
    stopped.throwIfAborted();
    signal?.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<unknown>();
    const leave = (): void => reject(signal?.reason);
    waiting.add(reject);
    signal?.addEventListener("abort", leave);
    dispatch(CONTROL_ROUTES, handlers, name, input, signal ?? stopped).then(resolve, reject);
    return promise.finally(() => {
      waiting.delete(reject);
      signal?.removeEventListener("abort", leave);
    }) as never;
  };
}

export async function startCore(home: Home, options: CoreOptions): Promise<RunningCore> {
  const core = await assemble(home, options);
  const { payload } = core.config.limits;
  const parts = new Reassembler(REASSEMBLY_PAYLOADS * payload);

  // Skills, terms and unfinished calls are all in place before the first message is read.
  await core.sources.restore();
  await core.catalog.approved.settled();
  await core.catalog.testJail();
  core.sources.provide("host", { skills: options.skills ?? [], faults: [] });
  const mcpServers = await serveMcpServers(home, core.toolServers, core.sources);
  const stopKeepingHouse = keepHouse(core, parts);
  core.jobs.resume();
  const listener: LinkListener = {
    onMarks: (marks) => core.continuity.onMarks(marks),
    onMessage(message) {
      if (message.text.length > LARGE_MESSAGE_LENGTH) options.onLargePayload?.();
      if (message.text.split("\n", BURST_LINES).length === BURST_LINES) options.onBurst?.();
      routeMessage(core, parts, message);
    },
    onConnected: () => core.guestKeys.remind(),
    onReconnect() {
      core.guestKeys.remind();
      core.exchanges.resendAll();
      core.workspaces.transfers.resendAll();
    },
  };
  await core.continuity.begin({
    onCurrent() {
      core.link.listen(listener);
      recoverCalls(core);
      core.receipts.sendSoon();
      core.guestKeys.sweep();
      listener.onReconnect();
    },
    onDoubt: () => interruptRequests(core),
    onHalt: (halt) => endUnfinishedWork(core, halt),
  });

  const page = ownerConsole(home);
  const handlers = controlHandlers(core, page.handlers);
  const server = loopbackServer(CONTROL_ROUTES, handlers, {
    bodyLimit: 2 * payload + MIB,
    admits: page.admits,
  });
  page.mount(server.app);
  const stopped = new AbortController();
  mountCallBatch(server.app, (call) =>
    dispatch(CONTROL_ROUTES, handlers, "call", call, stopped.signal),
  );
  writeEndpoint(home, "core", await server.listen());
  const stopWatching = keepWatch(home, core);

  return {
    control: directControl(handlers, stopped.signal),
    async stop() {
      core.continuity.close();
      await Promise.all([core.queue.drain(DRAIN_MS), core.receipts.close()]);
      stopped.abort(new SkapiError("DAEMON_DOWN", "The agent has stopped."));
      stopKeepingHouse();
      core.exchanges.close();
      await Promise.all([
        core.jobs.close(),
        server.app.close(),
        stopWatching(),
        core.sources.close(),
        mcpServers.close(),
        core.workspaces.close(),
        core.link.close(),
      ]);
      core.queue.close();
      await core.continuity.leaveLastMark();
      await core.store.close();
    },
  };
}
