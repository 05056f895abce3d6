import { existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { MIB } from "@skapi/protocol/units";
import { afterAll, beforeAll, expect, test } from "vitest";
import { haltOf, pullPlug } from "../src/backups.ts";
import { fillCore, inDatabase, zeroPage } from "../src/damage.ts";
import { connect, Net } from "../src/net.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
let owner, caller, core;
let clients = 0;
afterAll(() => net.close());

beforeAll(async () => {
  [owner, caller] = await Promise.all([net.agent("owner"), net.agent("caller")]);
  const handler = "export default async ({ request }) => ({ result: request });";
  await owner.serve([net.skill("echo", { handler })]);
  await connect(caller, owner);
  core = owner.home.coreDatabase;
});

const CALL = { peer: "owner", skill: "echo", input: { request: "hi" } };
const faultCodes = async () => (await owner.control("status", {})).faults.map(({ code }) => code);

async function expectNewClientServed() {
  const client = await net.agent(`client-${++clients}`);
  await connect(client, owner);
  expect((await client.control("call", CALL)).output).toEqual({ result: "hi" });
  await client.stop();
}

test("doctor finds a zeroed page in each database, and a start mends those that lose nothing", async () => {
  await caller.control("call", CALL);
  await pullPlug(owner);
  const { job } = await caller.control("jobs/start", CALL);
  const { xmtp, inbox } = owner.home;
  zeroPage(core, "requests_by_deadline");
  zeroPage(xmtp, "sqlite_autoindex_groups_1");
  zeroPage(inbox, "known");

  const { checks } = (await owner.cli(["doctor", "--json"])).json;
  expect(checks.find(({ name }) => name === "storage").state).toBe("fault");
  for (const path of [core, xmtp, inbox])
    expect(JSON.stringify(checks)).toContain(`${path} is damaged. A start rebuilds it`);

  await owner.start();
  expect(owner.log()).toContain("core.db was damaged, and has been rebuilt. Nothing was lost");
  expect(owner.log()).toContain("xmtp.db was damaged, and has been rebuilt. Nothing was lost");
  expect((await caller.control("jobs/wait", { job })).output).toEqual({ result: "hi" });
  expect(await faultCodes()).toEqual([]);
  await expectNewClientServed();
});

test("an inbox that goes bad under a running bridge is replaced", async () => {
  await owner.restart();
  zeroPage(owner.home.inbox, "routes");
  await expectNewClientServed();
  expect(owner.log()).toMatch(/restarting: \S+inbox\.db is damaged/);
});

test("a page of the log is lost with a warning, and the home goes on", async () => {
  await owner.stop();
  zeroPage(core, "audit");
  await owner.start();
  expect(await faultCodes()).toEqual(["storage_rebuilt"]);
  rmSync(`${core}.damaged`);
  expect(await faultCodes()).toEqual([]);
  await expectNewClientServed();
});

test("a core.db too large to check at the start is mended when it is read, or soon after", async () => {
  await owner.stop();
  fillCore(core, 8 * MIB);
  const rebuilds = () => owner.log().split("core.db was damaged, and has been rebuilt").length;
  const before = rebuilds();
  // Each start reads the first, and nothing here reads the second.
  zeroPage(core, "requests_by_deadline");
  await owner.start();
  expect(rebuilds()).toBe(before + 1);

  await owner.stop();
  zeroPage(core, "sqlite_autoindex_jobs_1");
  await owner.start();
  await waitFor(() => rebuilds() === before + 2);
  await owner.ready();
  expect(await faultCodes()).toEqual([]);
  const kept = inDatabase(core, (db) =>
    db.prepare("SELECT count(*) FROM job_payloads").pluck().get(),
  );
  expect(kept).toBe(Math.ceil((8 * MIB) / 50_000));
  await expectNewClientServed();
});

test("a home that has lost other records halts, says so, and serves again once recovered", async () => {
  await owner.stop();
  zeroPage(core, "accounts");
  await owner.start();
  expect(await haltOf(owner)).toBe("damaged_records");
  const { code, stdout } = await owner.cli(["status"]);
  expect([code, stdout]).toEqual([4, expect.stringMatching(/was damaged[^]*skapi recover/)]);
  expect(owner.log()).toContain("Rows were lost of: accounts.");
  expect(existsSync(`${core}.damaged`)).toBe(true);

  await owner.succeed(["recover", "--yes"]);
  await owner.restart();
  await expectNewClientServed();
});

test("doctor and a start give the same advice for an emptied core.db", async () => {
  await owner.stop();
  renameSync(core, `${core}.kept`);
  writeFileSync(core, "", { mode: 0o600 });
  const { checks } = (await owner.cli(["doctor", "--json"])).json;
  const { message } = await owner.start().catch((error) => error);
  renameSync(`${core}.kept`, core);
  await owner.start();
  expect(message).toContain(`${core} is damaged beyond repair`);
  expect(message).toContain(checks.find(({ name }) => name === "storage").detail);
  const faults = checks.filter(({ name, state }) => state === "fault" && name !== "daemon");
  expect(faults).toMatchObject([{ name: "storage" }]);
});

test("an xmtp.db that goes from under a running bridge is a fault", async () => {
  const { xmtp } = owner.home;
  await waitFor(async () => (await owner.control("status", {})).connected);
  renameSync(xmtp, `${xmtp}.away`);
  const { faults } = await owner
    .control("status", {})
    .finally(() => renameSync(`${xmtp}.away`, xmtp));
  const message = expect.stringMatching(/xmtp\.db is missing.*skapi identity reinstall/);
  expect(faults).toContainEqual(expect.objectContaining({ code: "network_identity", message }));
});

test("an xmtp.db that has lost keys or groups is refused with the command that replaces it", async () => {
  await owner.stop();
  zeroPage(owner.home.xmtp, "openmls_key_value");
  await expect(owner.start()).rejects.toThrow(/xmtp\.db is damaged.*skapi identity reinstall/);
  await owner.succeed(["identity", "reinstall"]);
  await owner.start();
  await expectNewClientServed();
});
