// `discover --accept` takes no price and no text other than those that were last shown.
import { connectDaemon } from "@skapi/sdk/index";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { filesClient } from "../src/mcp-client.ts";
import { connect, Net } from "../src/net.ts";
import { waitFor } from "../src/wait.ts";

const handler = "export default async ({ request }) => ({ result: request });";
const net = new Net();
const flow = net.file(
  "flow.yaml",
  "steps:\n  one: { peer: owner, skill: priced, input: { request: hi } }\n",
);
let owner, caller, library;
let wordings = 0;

const run = (line, ...more) => caller.cli([...line.split(" "), ...more]);
const setPrice = (amount, skill = "priced", currency = "USD") =>
  owner.control("prices/set", { skill, price: amount && { amount, currency } });
const peek = () => caller.control("discover", { peer: "owner", background: true });
const accept = () =>
  library.discover("owner", { accept: true }).then(
    () => "OK",
    ({ code }) => code,
  );

async function reword() {
  const description = `Wording ${++wordings}.`;
  net.skill("worded", { handler, front: { description } });
  await waitFor(async () =>
    JSON.stringify(await owner.control("trust/card", { peer: caller.id })).includes(description),
  );
}

const LOOKS = {
  "the command": () => run("discover owner"),
  "--json": () => run("discover owner --json"),
  "the library": () => library.discover("owner"),
};
const MENTIONS = {
  "a refused call": () => run("call owner priced request=hi"),
  "an installed skill": () => run("install owner --to", `${net.dir}/skills`),
  "a workflow's dry run": () => run("run --dry-run", flow),
  "an MCP tool": async () => {
    await using client = await filesClient(caller, net.dir);
    await client.list();
  },
};

beforeAll(async () => {
  [owner, caller] = await Promise.all([net.agent("owner"), net.agent("caller")]);
  await owner.serve(["priced", "worded"].map((name) => net.skill(name, { handler })));
  await connect(caller, owner);
  library = await connectDaemon({ home: caller.home.dir });
});
beforeEach(async () => {
  await Promise.all([setPrice("0.01"), setPrice(null, "worded")]);
  await library.discover("owner");
  expect(await accept()).toBe("OK");
  await setPrice("1");
});
afterAll(async () => {
  await library?.[Symbol.asyncDispose]();
  await net.close();
});

test.for(Object.entries({ ...LOOKS, ...MENTIONS }))(
  "a price that has risen since %s showed it is not accepted",
  async ([, show]) => {
    await show();
    await setPrice("900");
    expect([await accept(), await accept()]).toEqual(["CONFLICT", "CONFLICT"]);
    expect((await peek()).prices).toMatchObject([{ amount: "900.00", accepted: false }]);
    await library.discover("owner");
    expect(await accept()).toBe("OK");
  },
);

test("nothing that fetches the card for its own use hides a change, and nor does a restart", async () => {
  await reword();
  await run("discover owner");
  await Promise.all([setPrice("900"), reword()]);
  await Promise.all(Object.values(MENTIONS).map((mention) => mention()));
  await caller.restart();
  const { code, stderr } = await run("discover owner --accept");
  expect(code).not.toBe(0);
  expect(stderr).toMatch(/priced now costs 900\.00 USD, not 1\.00 USD.*worded has new text/s);
  const { prices, changes } = await peek();
  expect([prices[0].accepted, changes.length]).toEqual([false, 1]);
});

test.for(
  Object.entries({
    "another currency": () => setPrice("1", "priced", "EUR"),
    "a price on a skill that was shown as free": () => setPrice("900", "worded"),
    "a text": reword,
  }),
)("%s that came after the card was shown is not accepted", async ([, change]) => {
  await library.discover("owner");
  await change();
  expect(await accept()).toBe("CONFLICT");
});

test("by itself it accepts what it prints, each time, and so it does a price that has fallen", async () => {
  for (const amount of ["2.00", "3.00"]) {
    await Promise.all([setPrice(amount), reword()]);
    const { stdout } = await run("discover owner --accept");
    expect(stdout).toContain(`${amount} USD a job, accepted`);
    expect(stdout).toContain(`Wording ${wordings}.`);
  }
  await setPrice("5");
  await library.discover("owner");
  await setPrice("4");
  expect(await accept()).toBe("OK");
});

test("the command that a refused call advises works, though the price is new since the last look", async () => {
  await accept();
  await library.discover("owner");
  await setPrice("7");
  expect((await MENTIONS["a refused call"]()).stderr).toMatch(/7\.00 USD.*--accept/s);
  expect(await accept()).toBe("OK");
});
