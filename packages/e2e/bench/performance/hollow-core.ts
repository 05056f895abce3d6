// A core with no rule, skill, guard or log. It only hands calls on, and stores them as P6 demands.

import { homeAt } from "@skapi/host/home/home";
import { lockService } from "@skapi/host/home/lock";
import { writeEndpoint } from "@skapi/host/loopback/endpoint";
import { guardedServer } from "@skapi/host/loopback/server";
import { MIB, MINUTE } from "@skapi/protocol/units";
import { mountCallBatch } from "../../../core/src/control/call-batch.ts";
import { BridgeLink } from "../../../core/src/shared/link/bridge-link.ts";
import { Store } from "../../../core/src/shared/store/store.ts";

export interface HollowCall {
  to: string;
  /** The lengths of the request's line and of the answer's. */
  lengths: [number, number];
  /** As for a reconnect, whose start need not be on the disk. */
  isRepeatable?: boolean;
}

const home = homeAt(process.argv[2] ?? "");
const lock = await lockService(home, "core");
const store = new Store(`${home.dir}/hollow.db`, console.error);
const link = new BridgeLink(home, store);
const waiting = new Map<string, (answer: object) => void>();
let calls = 0;

function keep(id: string, line: string): void {
  store.run("REPLACE INTO job_payloads VALUES (?, ?)", Number(id), line);
}

function send(to: string, id: string, text: string): void {
  link.send({ to, text, key: id, expiresAt: Date.now() + MINUTE });
}

async function call(request: unknown): Promise<object> {
  const { to, lengths, isRepeatable = false } = request as HollowCall;
  const id = String(calls++);
  const line = `${id} ${lengths[1]} ${isRepeatable} `.padEnd(lengths[0], "x");
  if (!isRepeatable) keep(id, line);
  send(to, id, line);
  const answer = await new Promise<object>((resolve) => waiting.set(id, resolve));
  await store.committed();
  return answer;
}

async function receive(from: string, line: string): Promise<void> {
  const [id = "", length, isRepeatable] = line.split(" ");
  keep(id, line);
  const resolve = waiting.get(id);
  if (waiting.delete(id)) return resolve?.({ output: line });
  const answer = `${id} `.padEnd(Number(length), "x");
  if (isRepeatable === "false") {
    await store.synced();
    keep(id, answer);
  }
  send(from, id, answer);
}

link.listen({
  onMessage: ({ from, text }) => text.split("\n").forEach((line) => void receive(from, line)),
  onMarks() {},
  onConnected() {},
  onReconnect() {},
});
const server = guardedServer({ bodyLimit: MIB });
server.app.post("/v1/call", ({ body }) => call(body));
mountCallBatch(server.app, call);
writeEndpoint(home, "core", await server.listen());
process.send?.("ready");
await new Promise((gone) => process.once("disconnect", gone));
lock.letGo();
process.exit();
