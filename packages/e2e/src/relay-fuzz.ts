import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { openSocket } from "@skapi/bridge/door/socket";
import { newAccount } from "@skapi/bridge/xmtp/wallet";
import { KIB, MIB } from "@skapi/protocol/units";
import { encode } from "@skapi/relay/wire";
import fc from "fast-check";
import { DoorClient, groupMessage, guestOf } from "./door-client.ts";
import type { PublicRelay } from "./public-relay.ts";

export interface FuzzPlan {
  seed: number;
  /** Requests with damaged bodies. One connection for every 25 is damaged at each lower layer. */
  requests: number;
  /** A real one, so that damage reaches the code that checks its signature. */
  keyPackage: Buffer;
}

const AT_ONCE = 16;
const HTTP2_OPENING = Buffer.concat([
  Buffer.from("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"),
  // An empty SETTINGS frame, then HEADERS and DATA on stream 1.
  Buffer.from(
    "000000040000000000" +
      "00000601040000000183868401016100000500010000000100000000".padEnd(58, "0"),
    "hex",
  ),
]);
const UPGRADE = Buffer.from(
  "GET / HTTP/1.1\r\nhost: relay\r\nconnection: upgrade\r\nupgrade: websocket\r\n" +
    `authorization: Bearer ${"0".repeat(12)}.${"k".repeat(32)}\r\n\r\n`,
);
/** A masked binary frame of four bytes, and the head of one that claims to be vast. */
const FRAMES = Buffer.from("8284000000000102030482ff7fffffffffffffff00000000", "hex");
const REVOCATION = Buffer.from(JSON.stringify({ revoke: ["f".repeat(12)] }));

/** `sound` with a few stretches cut out, overwritten or repeated. */
function damaged(sound: Buffer): fc.Arbitrary<Buffer> {
  const splice = fc.record({
    at: fc.nat(sound.length),
    cut: fc.oneof(fc.nat(2), fc.nat(sound.length)),
    put: fc.oneof(fc.uint8Array({ maxLength: 2 }), fc.uint8Array({ maxLength: 12 })),
    times: fc.oneof({ weight: 12, arbitrary: fc.constant(1) }, fc.nat(20_000)),
  });
  return fc
    .array(splice, { maxLength: 3 })
    .map((splices) =>
      splices.reduce(
        (bytes, { at, cut, put, times }) =>
          Buffer.concat([
            bytes.subarray(0, at),
            put.length > 0 ? Buffer.alloc(put.length * times, put) : put,
            bytes.subarray(at + cut),
          ]),
        sound,
      ),
    );
}

/** Each call's request, with `change` applied to what its fields hold. */
function requestsOf(
  { account }: DoorClient,
  keyPackage: Buffer,
  change: (sound: Buffer) => Buffer,
): [string, Buffer][] {
  const topic = change(Buffer.from("fuzzed"));
  const item = { topic, data: change(Buffer.from("content")), cursor: 1 };
  const query = { topic, paging: { direction: 1, limit: 5, cursor: 1 } };
  const { id: inbox, address } = account;
  const update = change(encode("IdentityUpdate", { inbox, actions: [{ create: { address } }] }));
  const filters = encode("Filters", { items: [item, item] });
  const message = change(groupMessage(Buffer.from("fuzzed"), 0));
  return Object.entries({
    PublishIdentityUpdate: encode("Blob", { data: update }),
    GetIdentityUpdates: filters,
    GetInboxIds: encode("AddressQueries", { items: [{ address }] }),
    UploadKeyPackage: encode("KeyPackageUpload", { keyPackage: { data: change(keyPackage) } }),
    FetchKeyPackages: encode("Blobs", { items: [topic] }),
    SendGroupMessages: encode("GroupInputs", { items: [{ v1: { data: message } }] }),
    SendWelcomeMessages: encode("WelcomeInputs", { items: [{ v1: item }, { pointer: item }] }),
    QueryGroupMessages: encode("Query", query),
    QueryWelcomeMessages: encode("Query", query),
    SubscribeGroupMessages: filters,
    SubscribeWelcomeMessages: filters,
    GetNewestGroupMessage: encode("NewestQuery", { topics: [topic] }),
    BatchPublishCommitLog: encode("CommitInputs", { items: [item] }),
    BatchQueryCommitLog: encode("Queries", { items: [query] }),
  });
}

/** Requests that would take far more memory, or stack, than their size. */
function bombs(): Buffer[] {
  const emptyFields = Buffer.alloc(3 * MIB, Buffer.of(0x0a, 0));
  const nestedGroups = Buffer.alloc(64 * KIB, 0x7b);
  const inOne = [emptyFields, nestedGroups].map((data) => encode("Blob", { data }));
  return [emptyFields, nestedGroups, ...inOne];
}

async function inTurns<Item>(items: Item[], work: (item: Item) => Promise<unknown>): Promise<void> {
  const left = items.values();
  const worker = async (): Promise<void> => {
    for (const item of left) await work(item);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
}

/** Resolves once the relay has read it all, and has closed its side too. */
function sendLast(socket: Socket, bytes: Buffer): Promise<unknown> {
  return new Promise((resolve) =>
    socket
      .on("error", () => {})
      .once("close", resolve)
      .resume()
      .end(bytes),
  );
}

/**
 * Sends damaged input to each parser of a relay whose rate is not limited: HTTP, WebSocket, the
 * door's own frames, HTTP/2, protobuf and MLS. Resolves, unless it hangs, to a count of each answer.
 */
export async function fuzzRelay(
  relay: PublicRelay,
  plan: FuzzPlan,
): Promise<Record<string, number>> {
  const { seed, requests, keyPackage } = plan;
  const link = await relay.link(`fuzz-${seed}`);
  const samples = (sound: Buffer): Buffer[] =>
    fc.sample(damaged(sound), { seed, numRuns: Math.ceil(requests / 25) });

  await inTurns(samples(UPGRADE), (bytes) => sendLast(connect(relay.port, "127.0.0.1"), bytes));
  const key = new URL(link).username;
  const knock = { network: relay.url, key, account: newAccount(), pass: "" };
  await inTurns(samples(FRAMES), async (bytes) => {
    const { _socket: bare } = (await openSocket(knock)) as unknown as { _socket: Socket };
    await sendLast(bare, bytes);
  });
  for (const [sound, binary] of [
    [REVOCATION, false],
    [HTTP2_OPENING, true],
  ] as const) {
    await inTurns(samples(sound), async (bytes) => {
      const socket = await openSocket(knock);
      socket.send(bytes, { binary });
      socket.resume();
      socket.close();
      await once(socket, "close");
    });
  }

  using client = await DoorClient.open(guestOf(link, 1));
  const sound = requestsOf(client, keyPackage, (bytes) => bytes);
  const outside = fc.oneof(
    ...sound.map(([name, body]) => fc.tuple(fc.constant(name), damaged(body))),
  );
  // Damage to the whole is mostly refused by the first parser, and would seldom reach the next.
  let draws = 0;
  const damage = (bytes: Buffer): Buffer =>
    fc.sample(damaged(bytes), { seed: seed + ++draws, numRuns: 1 })[0] ?? bytes;
  const calls = fc.sample(outside, { seed, numRuns: Math.ceil(requests / 2) });
  while (calls.length < requests) calls.push(...requestsOf(client, keyPackage, damage));
  const answers: Record<string, number> = {};
  async function call([name, body]: [string, Buffer]): Promise<void> {
    const { status, message } = await client.call(name, body);
    const answer = status === 0 ? "0" : `${status} ${message}`;
    answers[answer] = (answers[answer] ?? 0) + 1;
  }
  await inTurns(calls, call);
  for (const bomb of bombs()) for (const [name] of sound) await call([name, bomb]);
  return answers;
}
