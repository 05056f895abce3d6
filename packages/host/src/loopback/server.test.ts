import { request } from "node:http";
import { text } from "node:stream/consumers";
import { route } from "@skapi/protocol/route";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { tempHome } from "../../test/temp-home.ts";
import { lockService } from "../home/lock.ts";
import { loopbackClient } from "./client.ts";
import { writeEndpoint } from "./endpoint.ts";
import { loopbackServer } from "./server.ts";

const Said = z.strictObject({ say: z.string() });

async function serve() {
  const heard = [];
  const echo = (input) => (heard.push(input), input);
  const server = loopbackServer({ echo: route("", Said, Said) }, { echo }, { bodyLimit: 1000 });
  onTestFinished(() => server.app.close());
  const endpoint = await server.listen();
  const post = ({ path = "echo", body = '{"say":"hi"}', headers = {} } = {}) =>
    new Promise((resolve, reject) => {
      const all = { authorization: `Bearer ${endpoint.token}`, ...headers };
      request(`${endpoint.url}/v1/${path}`, { method: "POST", headers: all }, (response) => {
        text(response).then((raw) => resolve([response.statusCode, JSON.parse(raw)]), reject);
      })
        .on("error", reject)
        .end(body);
    });
  return { heard, post, endpoint, close: () => server.app.close() };
}

test.for([
  ["no token", { headers: { authorization: "" } }, 401, "UNAUTHORIZED"],
  ["a wrong token", { headers: { authorization: "Bearer guess" } }, 401, "UNAUTHORIZED"],
  ["another Host", { headers: { host: "rebound.example" } }, 401, "UNAUTHORIZED"],
  ["another port in Host", { headers: { host: "127.0.0.1:1" } }, 401, "UNAUTHORIZED"],
  ["malformed JSON", { body: "{" }, 400, "USAGE"],
  ["a number that would change", { body: '{"say":"hi","id":9007199254740993}' }, 400, "USAGE"],
  ["bytes that are not UTF-8", { body: Buffer.from('{"say":"é"}', "latin1") }, 400, "USAGE"],
  ["a wrong type", { body: '{"say":1}' }, 400, "USAGE"],
  ["a body past the limit", { body: JSON.stringify({ say: "x".repeat(1000) }) }, 413, "TOO_LARGE"],
  ["an inherited route name", { path: "constructor" }, 404, "NOT_FOUND"],
])("a request with %s is refused, and the server carries on", async ([, bad, status, code]) => {
  const { post, heard } = await serve();
  expect(await post(bad)).toMatchObject([status, { error: { code } }]);
  expect(heard).toEqual([]);
  expect(await post()).toEqual([200, { say: "hi" }]);
});

test("a client reports a server that has gone, and finds its successor", async () => {
  const home = tempHome();
  const call = loopbackClient(home, "core");
  await expect(call("echo", { say: "a" })).rejects.toMatchObject({ code: "DAEMON_DOWN" });
  const lock = await lockService(home, "core");
  onTestFinished(() => lock.letGo());
  const first = await serve();
  writeEndpoint(home, "core", first.endpoint);
  expect(await call("echo", { say: "b" })).toEqual({ say: "b" });
  await first.close();
  await expect(call("echo", { say: "c" })).rejects.toMatchObject({ code: "DAEMON_DOWN" });
  writeEndpoint(home, "core", (await serve()).endpoint);
  expect(await call("echo", { say: "d" })).toEqual({ say: "d" });
  const third = await serve();
  writeEndpoint(home, "core", third.endpoint);
  await call("echo", { say: "e" });
  expect(third.heard).toEqual([{ say: "e" }]);
});
