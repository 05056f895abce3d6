import { request } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Net } from "../src/net.ts";

const net = new Net();
let owner, origin;

beforeAll(async () => {
  owner = await net.agent("owner");
  origin = new URL((await owner.control("console/link", {})).url).origin;
});
afterAll(() => net.close());

// Not `fetch`, which will not send another Host.
function ask(method, path, secret, headers = {}) {
  const options = { method, path, headers: { authorization: `Bearer ${secret}`, ...headers } };
  return new Promise((resolve, reject) => {
    request(origin, options, (response) => {
      const { statusCode: status } = response;
      resolve(text(response).then((body) => ({ status, headers: response.headers, body })));
    })
      .on("error", reject)
      .end();
  });
}

const codeOf = ({ url }) => new URL(url).hash.replace("#code=", "");
const newCode = async () => codeOf(await owner.control("console/link", {}));
const trade = async (code) => JSON.parse((await ask("POST", "/session", code)).body).token;

test("skapi console prints a link that works once, even when it is used twice at once", async () => {
  const { code: exit, json } = await owner.cli(["console", "--json"]);
  expect(exit).toBe(0);
  const code = codeOf(json);
  expect((await ask("POST", "/v1/status", code)).status).toBe(401);

  const tokens = (await Promise.all([trade(code), trade(code)])).filter(Boolean);
  expect(tokens).toHaveLength(1);
  expect(JSON.parse((await ask("POST", "/v1/status", tokens[0])).body).id).toBe(owner.id);
  expect(await trade(code)).toBeUndefined();
});

test("another origin and a wrong Host get nothing, and do not spend the link", async () => {
  const code = await newCode();
  const token = await trade(await newCode());
  const { port } = new URL(origin);
  for (const headers of [
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { host: `elsewhere.example:${port}` },
  ]) {
    const answers = await Promise.all([
      ask("GET", "/", "", headers),
      ask("POST", "/session", code, headers),
      ask("POST", "/v1/status", token, headers),
      ask("OPTIONS", "/v1/status", "", headers),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([401, 401, 401, 401]);
    for (const answer of answers) {
      expect(answer.headers).not.toHaveProperty("access-control-allow-origin");
    }
  }
  expect(await trade(code)).toBeDefined();
});

test("a session cannot serve a path, call a peer or make another session", async () => {
  const token = await trade(await newCode());
  for (const path of ["/v1/skills/serve", "/v1/call", "/v1/console/link", "/session"]) {
    expect((await ask("POST", path, token)).status, path).toBe(401);
  }
  expect((await ask("POST", "/v1/status", "")).status).toBe(401);
});

test("the page holds nothing of the home, and may load nothing from outside", async () => {
  const { status, headers, body } = await ask("GET", "/", "");
  expect(status).toBe(200);
  expect(body).not.toContain(owner.id);
  expect(headers["content-security-policy"]).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
  expect(headers["content-security-policy"]).not.toMatch(/unsafe|http|\*/);
  expect((await ask("GET", "/../core.json", "")).status).toBe(401);
});
