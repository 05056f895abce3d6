import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client, credentials, status } from "@grpc/grpc-js";
import { startRelay } from "@skapi/relay/start";
import { decode, encode } from "@skapi/relay/wire";
import { afterAll, beforeAll, expect, test } from "vitest";
import { RawPeer } from "../src/raw-peer.ts";

const MLS = "/xmtp.mls.api.v1.MlsApi/";
const asIs = (bytes) => bytes;
const dataDir = mkdtempSync(join(tmpdir(), "skapi-relay-"));
let relay;
let grpc;
let connections;

async function start(port) {
  const onConnections = (count) => (connections = count);
  relay = await startRelay({ host: "127.0.0.1", port, dataDir, onConnections });
  grpc = new Client(`127.0.0.1:${relay.port}`, credentials.createInsecure(), {
    "grpc.max_receive_message_length": 25 * 1024 * 1024,
    "grpc.use_local_subchannel_pool": 1,
    "grpc.enable_http_proxy": 0,
  });
}

async function stop() {
  grpc.close();
  await relay.stop();
}

beforeAll(() => start(0));
afterAll(async () => {
  await stop();
  rmSync(dataDir, { recursive: true });
});

function call(name, request) {
  return new Promise((resolve, reject) => {
    grpc.makeUnaryRequest(MLS + name, asIs, asIs, request, (error, reply) =>
      error ? reject(error) : resolve(reply),
    );
  });
}

/** MLS framing around `text`, in a group whose id is one letter. */
function framed(group, text, bytes = 0) {
  return Buffer.from(`\0\x01\0\x02\x01${group}${"\0".repeat(8)}\x01${text}`.padEnd(bytes));
}

function publish(...messages) {
  const items = messages.map((data) => ({ v1: { data } }));
  return call("SendGroupMessages", encode("GroupInputs", { items }));
}

const read = (encoded) => decode("GroupVersion", encoded).v1;
const textOf = ({ data }) => data.subarray(15, 30).toString().trim();

async function query(group, paging) {
  const request = encode("Query", { topic: Buffer.from(group), paging });
  const page = decode("Page", await call("QueryGroupMessages", request));
  return { messages: page.items.map(read), cursor: page.paging.cursor };
}

test("it counts open connections, idle ones too", async () => {
  const socket = connect(relay.port, "127.0.0.1").resume();
  await expect.poll(() => connections).toBe(1);
  socket.destroy();
  await expect.poll(() => connections).toBe(0);
});

test("two unmodified SDK clients talk through it, and it holds only ciphertext", async () => {
  await using alice = await RawPeer.start(relay.url);
  await using bob = await RawPeer.start(relay.url);
  await alice.send(bob.id, "a secret greeting");
  await expect.poll(() => bob.messages).toEqual([{ from: alice.id, text: "a secret greeting" }]);
  await bob.send(alice.id, "a secret reply");
  await expect.poll(() => alice.lines).toEqual(["a secret reply"]);

  const group = Buffer.from(alice.client.conversations.getDmByInboxId(bob.id).id, "hex");
  const { messages } = await query(group);
  expect(messages.filter(({ commit }) => !commit)).toHaveLength(2);
  expect(messages.filter(({ data }) => data.includes("a secret"))).toEqual([]);
});

test("it takes a message of the hosted limit, and refuses a request with one a byte longer", async () => {
  await publish(framed("s", "fits", 1_048_214));
  const refused = publish(framed("s", "small"), framed("s", "over", 1_048_215));
  await expect(refused).rejects.toMatchObject({ code: status.INVALID_ARGUMENT });
  expect((await query("s")).messages.map(textOf)).toEqual(["fits"]);
});

test("pages hold at most 100, have a cursor only when full, and leave out repeats", async () => {
  const texts = Array.from({ length: 130 }, (_, n) => `${n}`);
  await publish(...[...texts, "7"].map((text) => framed("p", text)));
  const first = await query("p", { direction: 1, limit: 500 });
  const second = await query("p", { direction: 1, cursor: first.cursor });
  expect([first.messages.length, second.cursor]).toEqual([100, 0]);
  expect([...first.messages, ...second.messages].map(textOf)).toEqual(texts);
  expect((await query("p", { limit: 2 })).messages.map(textOf)).toEqual(["129", "128"]);
});

test("a slow subscriber gets history and live messages with no gap, and a page always fits", async () => {
  const texts = Array.from({ length: 40 }, (_, n) => `${n}`);
  for (const text of texts.slice(0, 20)) await publish(framed("l", text, 1_000_000));
  const [{ id: cursor }] = (await query("l", { direction: 1, limit: 1 })).messages;
  const request = encode("Filters", { items: [{ topic: Buffer.from("l"), cursor }] });
  const stream = grpc.makeServerStreamRequest(`${MLS}SubscribeGroupMessages`, asIs, read, request);
  await once(
    stream.on("error", () => {}),
    "metadata",
  );
  for (const text of texts.slice(20)) await publish(framed("l", text, 1_000_000));
  expect(await stream.take(39).map(textOf).toArray()).toEqual(texts.slice(1));
  stream.cancel();

  const page = await query("l", { direction: 1 });
  expect(page.cursor).toBe(page.messages.at(-1).id);
});

test("malformed requests are refused, and it carries on", async () => {
  const invalid = { code: status.INVALID_ARGUMENT };
  await expect(call("SendGroupMessages", Buffer.from([255, 255]))).rejects.toMatchObject(invalid);
  await expect(publish(Buffer.from("no"))).rejects.toMatchObject(invalid);
  await expect(call("UploadKeyPackage", Buffer.alloc(0))).rejects.toMatchObject(invalid);
  await expect(call("Nothing", Buffer.alloc(0))).rejects.toMatchObject({
    code: status.UNIMPLEMENTED,
  });
  await publish(framed("m", "fine"));
});

test("messages survive a restart, and ids go on rising", async () => {
  await publish(framed("r", "before"));
  await stop();
  await start(relay.port);
  await publish(framed("r", "after"));
  expect((await query("r", { direction: 1 })).messages.map(textOf)).toEqual(["before", "after"]);
});
