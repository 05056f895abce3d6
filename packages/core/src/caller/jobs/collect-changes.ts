import { storageError } from "@skapi/host/home/database";
import type { Remarks } from "@skapi/protocol/control/calls";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { SkapiError } from "@skapi/protocol/errors";
import { mayKeepFilesBack } from "@skapi/protocol/unanswered";
import { SECOND } from "@skapi/protocol/units";
import { MEMORY_MS } from "@skapi/protocol/wire/clocks";
import type { Listed } from "@skapi/protocol/wire/files";
import type { PieceSource } from "@skapi/workspace/fetch";
import { BadFiles } from "@skapi/workspace/manifest";
import { alarm } from "../../shared/alarm.ts";
import type { Parcel } from "../files/parcel.ts";
import type { JobChanges } from "../files/job-changes.ts";
import type { Stores } from "../../shared/files/stores.ts";
import { FilesLost, type Transfers } from "../../shared/files/transfers.ts";
import { upgradeOwner } from "../../shared/upgrade.ts";
import { badReply } from "../exchanges/exchanges.ts";
import type { JobRecord } from "./job-store.ts";
import { outlastsDeadline, patienceOf } from "./job-times.ts";
import type { Silence } from "./silence.ts";

/** Past its timeout, a job goes on fetching for as long as pieces keep coming at about their pace. */
const SILENCE_MS = 30 * SECOND;

export interface Collecting {
  workspaces: { transfers: Transfers; changes: JobChanges; stores: Stores };
  record: JobRecord;
  peer: PeerName;
  parcel: Parcel;
  silence: Silence;
  /** Aborts with the job's error. */
  stop: AbortController;
}

/** Fetches the changes that a result names, and keeps them with its job. */
export async function collectChanges(
  collecting: Collecting,
  listed: Listed | undefined,
  remarks: Remarks,
): Promise<void> {
  const { workspaces, record, peer, parcel, silence, stop } = collecting;
  if (listed === undefined) throw upgradeOwner(peer, "work on files, and ran the skill without");
  const lost = (what: string): SkapiError =>
    new SkapiError("TRANSFER_FAILED", `The skill ran, but ${what}. Nothing was changed here.`);
  const deadline = record.plan.held?.asksUntil ?? record.deadline;
  const [patience, latest] = outlastsDeadline(record)
    ? [patienceOf(record), Infinity]
    : [SILENCE_MS, Math.max(deadline, Date.now()) + MEMORY_MS];
  const watch = (tookMs = 0): (() => void) =>
    alarm(Math.min(Math.max(deadline, Date.now() + patience + 2 * tookMs), latest), () =>
      stop.abort(lost(`${peer.name} did not send its changes in time`)),
    );
  let pulling = 0;
  let stopWatching = watch();
  const wire = workspaces.transfers.from(peer.id, record.plan.requestId ?? "", stop.signal);
  const source: PieceSource = {
    async pull(want) {
      pulling++;
      silence.expect();
      const began = Date.now();
      const piece = await wire.pull(want);
      silence.end();
      if (--pulling > 0) silence.expect();
      stopWatching();
      stopWatching = watch(Date.now() - began);
      return piece;
    },
    onProgress: (done, total) => parcel.onTransfer({ direction: "receiving", done, total }),
  };
  stop.signal.addEventListener("abort", () => stopWatching());
  try {
    const kept = await parcel.collect(listed, source);
    const { follows, session } = record.plan;
    const isKeptBack = listed.list.size === 0 && mayKeepFilesBack(remarks);
    // Measured against what the caller has applied, no files would undo all of that.
    if (follows?.resumes && isKeptBack) kept.changes = [];
    await workspaces.changes.copyIn(record, kept, await parcel.blobs);
    stop.signal.throwIfAborted();
    // What came with a command stays its caller's.
    if (!isKeptBack || workspaces.changes.read(record) === undefined)
      workspaces.changes.record(record, kept, follows?.soFar ?? session?.lastJob);
  } catch (error) {
    if (error instanceof BadFiles) throw badReply(peer, error.message);
    if (error instanceof FilesLost) throw lost("its changes are no longer kept");
    throw storageError(workspaces.stores.dir, error);
  } finally {
    stopWatching();
  }
}
