// Where xmtp-node-go differs from the embedded node, with a stand-in that differs in the same way.
import { promisify } from "node:util";
import { Server, ServerCredentials, status } from "@grpc/grpc-js";
import { KIB, MIB } from "@skapi/protocol/units";
import { MLS_API } from "@skapi/relay/mls-api";
import { asIs, decode, encode } from "@skapi/relay/wire";
import { expect, test } from "vitest";
import { DoorClient, groupMessage, guestOf } from "../src/door-client.ts";
import { Net } from "../src/net.ts";
import { PublicRelay } from "../src/public-relay.ts";

test("before a node that limits neither a message nor a page, the door does both", async () => {
  const backlog = Array.from({ length: 30 }, (_, n) =>
    encode("GroupVersion", { v1: { id: n + 1, data: Buffer.alloc(1_048_214) } }),
  );
  const node = new Server();
  const serve = (name, answer) => {
    const handler = ({ request }, reply) => reply(null, answer(request));
    node.register(`${MLS_API}/${name}`, handler, asIs, asIs, "unary");
  };
  serve("SendGroupMessages", () => encode("Empty", {}));
  serve("QueryGroupMessages", (request) => {
    const { cursor, limit } = decode("Query", request).paging;
    return encode("Page", { items: backlog.slice(cursor, cursor + limit) });
  });
  using _ = { [Symbol.dispose]: () => node.forceShutdown() };
  const port = await promisify(node.bindAsync.bind(node))(
    "127.0.0.1:0",
    ServerCredentials.createInsecure(),
  );
  await using net = new Net();
  const flags = ["--upstream", `http://127.0.0.1:${port}`];
  const door = await PublicRelay.start(net, { flags });
  using guest = await DoorClient.open(guestOf(await door.link("me"), 1));

  const ids = [0];
  for (const _page of [1, 2]) {
    const paging = { direction: 1, limit: 100, cursor: ids.at(-1) };
    const { reply } = await guest.call("QueryGroupMessages", encode("Query", { paging }));
    ids.push(...decode("Page", reply).items.map((item) => decode("GroupVersion", item).v1.id));
  }
  expect(ids).toEqual([...Array(31).keys()]);

  async function publish(bytes) {
    const items = [{ v1: { data: groupMessage(Buffer.from("group"), bytes) } }];
    return (await guest.call("SendGroupMessages", encode("GroupInputs", { items }))).status;
  }
  expect([await publish(900 * KIB), await publish(2 * MIB)]).toEqual([
    status.OK,
    status.INVALID_ARGUMENT,
  ]);
});
