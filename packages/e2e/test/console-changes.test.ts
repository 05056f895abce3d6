// A change from the console does no more than was shown, whatever happens while its form is open.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DAY, HOUR } from "@skapi/protocol/units";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { launchBrowser } from "../src/browser.ts";
import { openConsole } from "../src/console-page.ts";
import { findBrowser } from "../src/find-browser.ts";
import { ECHO, Firm } from "../src/firm.ts";
import { Net } from "../src/net.ts";
import { waitFor } from "../src/wait.ts";

const executable = findBrowser();
const STALE = "has changed since it was shown";

describe.skipIf(executable === undefined)("the console", () => {
  let net, firm, owner, browser;
  let page, mishaps, dialog, button, card, says, visit, glance, press, review, confirm;

  const field = (label) => dialog.getByLabel(label, { exact: true });
  const rows = (table) => page.getByRole("group", { name: table }).locator("tbody tr");
  const cell = (skill, peer) => button(new RegExp(`^${skill} for ${peer}:`));
  const left = ({ until }) => Date.parse(until) - Date.now();
  const skillsCalled = async (name) =>
    (await owner.control("skills/list", {})).skills.filter((one) => one.name === name);

  async function open(peer, skill) {
    await page.getByLabel("Find a client").fill(peer);
    await glance();
    await (skill ? cell(skill, peer) : button(peer, page.getByRole("rowheader"))).click();
    await button(/^(Block|Unblock|Deny)/, dialog).waitFor();
  }

  /** The page has asked again, as its poll does. */
  async function poll() {
    await Promise.all([page.waitForResponse("**/status"), glance()]);
  }

  async function refused(name, words = STALE) {
    await button(name, dialog).click();
    await says(words, dialog);
  }

  async function reviewRequest(name, invite = `--for ${name}`) {
    const peer = await firm.identity(await firm.invite(invite));
    await peer.ask(owner, "trust_request", {}, { tier: "INTERNAL" });
    await glance();
    await button("Review…", card(`${name} asks for INTERNAL`)).click();
    await dialog.getByLabel("No end").check();
  }

  beforeAll(async () => {
    net = new Net();
    ({ owner } = firm = new Firm(net));
    [browser] = await Promise.all([launchBrowser(executable), firm.start()]);
    ({ page, mishaps, dialog, button, card, says, visit, glance, press, review, confirm } =
      await openConsole(browser, owner));
  });
  beforeEach(async () => {
    await page.keyboard.press("Escape");
    await visit("Overview");
  });
  afterEach(() => expect(mishaps.splice(0)).toEqual([]));
  afterAll(async () => {
    await Promise.all([browser?.close(), firm?.close()]);
    await net?.close();
  });

  test("a new term is for the tier that was chosen, though the old term ends meanwhile", async () => {
    await firm.listed("renewed");
    await owner.control("trust/promote", { peer: "renewed", forMs: 4000 });
    await open("renewed");
    await dialog.getByLabel("Tier").selectOption("INTERNAL (a new term)");
    await field("Lasts").fill("1d");
    await waitFor(async () => (await firm.show("renewed")).tier === "KNOWN");
    await poll();
    await confirm("Promote");
    const after = await firm.show("renewed");
    expect([after.tier, Math.round(left(after) / DAY)]).toEqual(["INTERNAL", 1]);
  });

  test.for([
    [
      "promoted",
      "trust promote promoted --for 1h",
      { tier: "INTERNAL", until: expect.any(String) },
    ],
    ["blocked", "peers block blocked", { tier: "KNOWN" }],
    ["removed", "peers remove removed", { tier: "UNTRUSTED", state: "removed" }],
  ])("a request is not granted to a peer that is %s elsewhere", async ([name, line, after]) => {
    await reviewRequest(name);
    await firm.run(line);
    await poll();
    await refused("Promote");
    expect(await firm.show(name)).toMatchObject(after);
  });

  test("a blocked peer can be demoted", async () => {
    await open("blocked");
    await confirm("Demote to UNTRUSTED");
    expect(await firm.show("blocked")).toMatchObject({ tier: "UNTRUSTED", blocked: true });
  });

  test("Confirm after a lost answer does nothing more, and a second tab is refused", async () => {
    await firm.listed("lost");
    const other = await openConsole(browser, owner);
    await other.page.getByLabel("Find a client").fill("lost");
    await other.button("lost", other.page.getByRole("rowheader")).click();
    await other.dialog.getByLabel("No end").check();
    await other.review("Promote");

    await open("lost");
    await field("Lasts").fill("2h");
    await review("Promote");
    const lose = (route) => route.fetch().then(() => route.abort());
    await page.route("**/commit", lose, { times: 1 });
    await refused("Confirm", "it is never done twice");
    const first = await firm.show("lost");
    await press("Confirm");

    await other.button("Confirm").click();
    await other.says(STALE, other.dialog);
    await other.page.close();
    expect(await firm.show("lost")).toEqual(first);
    expect([first.tier, Math.round(left(first) / HOUR)]).toEqual(["INTERNAL", 2]);
  });

  test("what was typed stays when the peer makes its last call, and a blank is never no limit", async () => {
    const peer = await firm.identity(await firm.invite("--for last --skills hidden --calls 1"));
    await open("last", "hidden");
    await refused("Add a grant", "Say how long it lasts, or tick No end");
    await field("Lasts").fill("2h");
    await refused("Add a grant", "or tick No limit");
    await field("Calls").fill("5");
    await firm.call(peer, "hidden");
    await poll();
    await confirm("Add a grant");
    const after = await firm.accessOf("last", "hidden");
    expect([after.callsLeft, Math.round(left(after) / HOUR)]).toEqual([5, 2]);
  });

  test.for([
    ["regranted", "trust grant regranted hidden --calls 100"],
    ["denied", "trust deny denied hidden"],
  ])("a grant is not changed for a peer that is %s elsewhere", async ([name, line]) => {
    await firm.listed(name);
    await firm.run(`trust grant ${name} hidden --calls 2`);
    await open(name, "hidden");
    await dialog.getByText("2 calls left").last().click();
    await dialog.getByLabel("New end").fill("1h");
    await firm.run(line);
    const before = await firm.show(name);
    await poll();
    await dialog.getByLabel("New end").press("Enter");
    await says(STALE, dialog);
    expect(await firm.show(name)).toEqual(before);
    await button("Show what it is now").click();
    await says(name === "denied" ? "denied to this client" : "100 calls left", dialog);
  });

  test.for([
    ["Promote", undefined],
    ["Grant…", "hidden"],
  ])("%s for an OKR that has ended is refused", async ([name, skill]) => {
    const peer = `late-${skill}`;
    await firm.listed(peer);
    await firm.run("okr open gone");
    await open(peer, skill);
    await dialog.getByLabel("Ends with the OKR").selectOption("gone");
    if (skill) await dialog.getByLabel("No limit").check();
    await firm.run("okr done gone");
    await poll();
    await refused(name, "No open OKR is called gone");
    expect((await firm.show(peer)).entries).toHaveLength(1);
  });

  test("several grants are each shown, and changing one leaves the others' ends", async () => {
    await firm.identity(await firm.invite("--for layered --skills hidden --calls 2 --access 30d"));
    await firm.run("okr open work");
    await firm.run("trust grant layered hidden --calls 100 --for 1h --okr work");
    const [invited, forOkr] = (await firm.accessOf("layered", "hidden")).grants;
    await open("layered", "hidden");
    expect(await cell("hidden", "layered").getAttribute("aria-label")).toMatch(
      /in (29|30)d.*, 2 calls left; ends in .*OKR work ends, 100 calls left$/,
    );
    await dialog.getByText("A grant from you").click();
    await refused("Change this grant", "Give a new end, or a new number");
    await dialog.getByLabel("New number of calls").last().fill("7");
    await confirm("Change this grant");
    expect((await firm.accessOf("layered", "hidden")).grants).toEqual([
      invited,
      { ...forOkr, id: expect.any(Number), callsLeft: 7 },
    ]);
  });

  test("an invite is for what was ticked, and Enter makes none unseen", async () => {
    await owner.serve([net.skill("fragile", { handler: ECHO })]);
    await poll();
    await button("Invite…").click();
    const name = dialog.getByLabel("Name for the client");
    await name.fill("ticked");
    await name.press("Enter");
    await says("Tick the skills that it opens", dialog);
    for (const box of ["fragile", "No end", "No limit"]) await dialog.getByLabel(box).check();
    net.file("skills/fragile/SKILL.md", "---\nname: [\n---\n");
    await waitFor(async () => (await skillsCalled("fragile"))[0]?.state === "broken");
    await poll();
    await name.press("Enter");
    await says("It opens fragile with no end, with no limit on jobs", dialog);
    await says("fragile is broken", dialog);
    await page.keyboard.press("Enter");
    await button("Back").click();
    await dialog.getByLabel("The tier KNOWN").check();
    expect(await review("Make invite")).toContain("It gives the tier KNOWN with no end");
    await expect(firm.show("ticked")).rejects.toMatchObject({ code: "NO_SUCH_PEER" });
  });

  test("an approval says that the skill opens to strangers", async () => {
    const write = (skapi) =>
      net.skill("vault", { handler: ECHO, skapi: { ...skapi, authority: { read: ["$task"] } } });
    await owner.serve([write({ hidden: true, min_tier: "privileged" })]);
    await firm.run("skill approve vault --yes");
    write({ min_tier: "untrusted" });
    await button("Review…", card("vault needs your approval")).click();
    await says(
      /Who can call it changes. It was hidden.*It is now open to everyone, strangers too/,
      dialog,
    );
    await firm.listed("newcomer");
    await refused("Approve");
  });

  test("a skill whose edit waits is shown as served, and the edit is approved from its dialog", async () => {
    const write = (body) =>
      net.skill("ledger", {
        body,
        handler: ECHO,
        skapi: { hidden: true, authority: { read: ["$task"] } },
      });
    await owner.serve([write("One.")]);
    await firm.run("skill approve ledger --yes");
    write("Two.");
    await says("The approved version is served", card("ledger needs your approval"));
    await button(/^ledger.*hidden.*edit waits/, page.getByRole("columnheader")).click();
    await button("Review the edit…").click();
    await says("callers get the version that you approved last", dialog);
    await button("Approve", dialog).click();
    await waitFor(async () => (await skillsCalled("ledger"))[0].edit === null);
  });

  test("one member's request is shown to be for the whole team", async () => {
    await reviewRequest("squad", "--for squad --team --access 1h");
    expect(await review("Promote")).toMatch(
      /whole team squad: its 1 member[^]*INTERNAL with no end/,
    );
  });

  test("an invited client is priced before it connects, and its card shows that price", async () => {
    const invite = await firm.invite("--for priced --access 14d");
    await open("priced", "known");
    await button("Its own price…").click();
    await dialog.getByLabel("Amount").fill("250JPY");
    await press("Set price");
    await firm.identity(invite);
    await open("priced");
    await button("View as this client").click();
    await says("250 JPY a job", dialog);
    await says(/ends .*in 1[34]d/, dialog);
  });

  test("a team gets a new secret, and its row says what a redeemer gets now", async () => {
    await firm.run("trust grant squad hidden");
    await open("squad");
    expect(await review("Make a new secret")).toContain("It adds nothing to the team's access");
    await button("Confirm").click();
    const [invite] = (await dialog.getByLabel("Invitation").inputValue()).match(/skapi1\.\S+/);
    expect(await firm.call(await firm.identity(invite), "hidden")).toBe("OK");
    await press("Close");
    await says(/The access of squad to known ends/);
    await visit("Invites");
    await says("hidden (by grant, no end)", rows("Invites").filter({ hasText: "squad" }).last());
  });

  test("hiding an unapproved copy leaves the served skill as it is", async () => {
    const copy = join(net.dir, "copy");
    cpSync(join(net.dir, "skills/known"), copy, { recursive: true });
    await owner.serve([copy]);
    await glance();
    await button(/^known unapproved/, page.getByRole("columnheader")).click();
    await confirm("Hide");
    expect((await skillsCalled("known")).map(({ hidden }) => hidden)).toEqual([false, true]);
  });

  test("each row of earnings saves its own statement, and shows whole on a phone", async () => {
    await firm.run("skill price known 5USD");
    await firm.run("skill price hidden 7EUR");
    const clients = [];
    for (const _ of [1, 2]) {
      if (clients.length > 0) await firm.run("peers remove billed");
      const client = await firm.identity(await firm.invite("--for billed --skills known,hidden"));
      await firm.call(client, "known");
      await firm.call(client, "hidden", "hi", "EUR");
      clients.push(client.id.slice(0, 8));
    }
    await visit("Money");
    const row = rows("Earned").filter({ hasText: clients[0] }).filter({ hasText: "EUR" });
    await button("Statement…", row).click();
    const [file] = await Promise.all([
      page.waitForEvent("download"),
      button("Save as CSV").click(),
    ]);
    expect(file.suggestedFilename()).toMatch(new RegExp(`billed-${clients[0]}-.*-EUR.csv`));
    expect(readFileSync(await file.path(), "utf8").match(/EUR|USD/g)).toEqual(["EUR"]);
    await press("Close");

    await page.setViewportSize({ width: 360, height: 700 });
    for (const one of [row, rows("Prices").filter({ hasText: "JPY" })]) {
      const [amount, action] = await Promise.all(
        [2, 3].map((at) => one.locator("td").nth(at).boundingBox()),
      );
      expect(amount.x + amount.width).toBeLessThanOrEqual(Math.min(action.x + 0.5, 360));
    }
    await page.setViewportSize({ width: 1280, height: 720 });

    await visit("Jobs");
    const label = `billed (${clients[0]}), removed`;
    await page.getByLabel("Client", { exact: true }).selectOption({ label });
    await says("removed by the owner", rows("Log"));
  });
});
