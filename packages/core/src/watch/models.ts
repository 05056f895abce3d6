// While a model cannot be used, the core takes its settings anew from config.yaml, and tries it.

import { statSync } from "node:fs";
import { textMessage } from "@skapi/agent/loop/messages";
import { callAlone } from "@skapi/agent/model-call";
import type { ModelEndpoint } from "@skapi/agent/model-config";
import { askModel } from "@skapi/agent/provider/ask";
import { isDoubted, noteOutage, outageOf } from "@skapi/agent/provider/outages";
import { loadConfig } from "@skapi/host/home/config";
import type { Config } from "@skapi/host/home/config-schema";
import type { Home } from "@skapi/host/home/home";
import { unlessThrown } from "@skapi/protocol/result";
import { SECOND } from "@skapi/protocol/units";
import { endpointsOf } from "../control/model-faults.ts";
import type { StatusParts } from "../control/skills.ts";
import type { Tables } from "../shared/store/store.ts";

const TRY_EVERY = 30 * SECOND;
/** A local server may have to load the model first. */
const PATIENCE = 60 * SECOND;
const FEW_TOKENS = 16;

/** In place, since each skill holds its own entry. Nothing is turned on or off. */
function takeModels(config: Config, fresh: Config): void {
  if (fresh.model) config.model = fresh.model;
  const [own, named] = [config.guard.reviewer, fresh.guard.reviewer];
  if (typeof own === "object" && typeof named === "object") config.guard.reviewer = named;
  for (const [name, skill] of config.skills) {
    const model = fresh.skills.get(name)?.model;
    if (skill.model && model) skill.model = model;
  }
}

/** Gives what to call every few seconds. */
export function watchModels(
  home: Home,
  { config, catalog, store }: StatusParts & { store: Tables },
  stopped: AbortSignal,
): () => void {
  const editedAt = (): number | undefined =>
    statSync(home.config, { throwIfNoEntry: false })?.mtimeMs;
  const endpoints = (): ModelEndpoint[] =>
    endpointsOf(config, catalog.surroundings.served.values());
  let readAt = editedAt();
  let triedAt = performance.now();
  let trying: Promise<unknown> | undefined;
  // Stored, or after a restart all would seem well until a client had failed again.
  let wasOut = store.get("SELECT 1 FROM meta WHERE key = 'model_outage'") !== undefined;

  /** The request notes what it finds. */
  function tryEach(some: ModelEndpoint[]): void {
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), PATIENCE).unref();
    const call = callAlone(config, AbortSignal.any([stopped, patience.signal]));
    const cause = `a short request got nothing back in ${PATIENCE / SECOND} s`;
    const messages = [textMessage("user", "Hello.")];
    const request = { instructions: "", messages, tools: [], mayCallTools: false };
    const asked = some.map((one) =>
      askModel(call, { ...one, maxOutputTokens: FEW_TOKENS }, request).catch(() => {
        if (patience.signal.aborted) noteOutage(one, { outage: "down", cause });
      }),
    );
    triedAt = performance.now();
    trying = Promise.all(asked).then(() => {
      clearTimeout(timer);
      trying = undefined;
    });
  }

  if (wasOut) tryEach(endpoints());
  return () => {
    if (trying) return;
    const before = endpoints();
    const out = before.filter(outageOf);
    if (wasOut !== out.length > 0) {
      wasOut = !wasOut;
      store.run(
        wasOut
          ? "REPLACE INTO meta VALUES ('model_outage', '')"
          : "DELETE FROM meta WHERE key = 'model_outage'",
      );
    }
    const doubted = before.filter(isDoubted);
    if (doubted.length > 0) return tryEach(doubted);
    if (!wasOut) return void (triedAt = performance.now());
    if (readAt === editedAt()) {
      if (performance.now() - triedAt >= TRY_EVERY) tryEach(out);
      return;
    }
    readAt = editedAt();
    unlessThrown(() => takeModels(config, loadConfig(home)));
    tryEach(endpoints());
  };
}
