// The console as an owner meets it: with double clicks, stale dialogs and a daemon that hangs.
import { hash } from "node:crypto";
import { readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { LIFTED_LIMITS } from "../src/agent.ts";
import { launchBrowser } from "../src/browser.ts";
import { openConsole } from "../src/console-page.ts";
import { findBrowser } from "../src/find-browser.ts";
import { connect, Net } from "../src/net.ts";
import { settledStatements } from "../src/statements.ts";

const HOUR = 3_600_000;
const WORDS = secretWords(1000, 3);
const ECHO = "export default ({ request }) => ({ result: request });";
/** Its halt comes after more effects than a trace shows at first. */
const STRAY = `export default async (_, ctx) => {
  for (let n = 0; n < 14; n++) await ctx.llm({ user: "step" });
  return { result: await ctx.readFile("/srv/ledger") };
}`;
const executable = findBrowser();

describe.skipIf(executable === undefined)("the console", () => {
  let net, model, browser, owner, ann, ben;
  let page, mishaps, dialog, button, card, says, visit, glance, press, review, confirm;

  const cell = (skill, peer) => button(new RegExp(`^${skill} for ${peer}:`));
  const cellSays = (skill, peer, text) =>
    expect.poll(() => cell(skill, peer).getAttribute("aria-label")).toMatch(text);
  const heading = (role, name) => page.getByRole(role, { name }).getByRole("button");
  const rows = (table) => page.getByRole("group", { name: table }).locator("tbody tr");
  const show = (peer) => owner.control("trust/show", { peer });
  const accessOf = async (peer, skill) =>
    (await show(peer)).access.find((one) => one.skill === skill);
  const waiting = async (kind) =>
    (await owner.control("status", {})).waiting.filter((item) => item.kind === kind);
  const call = (caller, skill, request = "hello", more = {}) =>
    caller.control("call", { peer: "owner", skill, input: { request }, unchecked: true, ...more });
  const askForTrust = (caller) =>
    caller.control("trust/request", { peer: owner.id, tier: "INTERNAL", timeoutMs: 120_000 });

  /** A peer that needs no process, since it never calls. */
  async function addPeer(name, terms = {}) {
    const peer = hash("sha256", name);
    await owner.control("trust/promote", { peer, to: "KNOWN", ...terms });
    await owner.control("peers/rename", { peer, name });
    await glance();
  }

  async function saved(name) {
    const [download] = await Promise.all([page.waitForEvent("download"), button(name).click()]);
    return readFileSync(await download.path(), "utf8");
  }

  beforeAll(async () => {
    model = await startStubModel();
    net = new Net({ env: model.env });
    const limits = { ...LIFTED_LIMITS, running_per_peer: 1 };
    [browser, owner, ann, ben] = await Promise.all([
      launchBrowser(executable),
      net.agent("owner", { config: { limits } }),
      net.agent("ann"),
      net.agent("ben"),
    ]);
    await owner.serve([
      net.skill("advice", { body: prose(WORDS) }),
      net.skill("audit", { skapi: { min_tier: "internal" }, handler: ECHO }),
      net.skill("stray", { handler: STRAY }),
      net.skill("reader", { skapi: { authority: { read: ["$task"] } }, handler: ECHO }),
    ]);
    await Promise.all([connect(ann, owner), connect(ben, owner)]);
    ({ page, mishaps, dialog, button, card, says, visit, glance, press, review, confirm } =
      await openConsole(browser, owner));
    await page.setViewportSize({ width: 1280, height: 1000 });
  });
  beforeEach(async () => {
    model.script = () => "Fine.";
    await page.keyboard.press("Escape");
    await visit("Overview");
    await glance();
  });
  afterEach(() => expect(mishaps.splice(0)).toEqual([]));
  afterAll(() => Promise.all([browser?.close(), net?.close(), model?.stop()]));

  describe("changes only what was meant", () => {
    /** The second half of a double click, once the page has changed under the pointer. */
    async function doubleClick(target, changed) {
      await target.hover();
      const { x, y, width, height } = await target.boundingBox();
      await target.click();
      await changed();
      const below = `document.elementFromPoint(${x + width / 2}, ${y + height / 2})`;
      await expect.poll(() => page.evaluate(`${below}.closest("button") !== null`)).toBe(true);
      await page.mouse.down({ clickCount: 2 });
      await page.mouse.up({ clickCount: 2 });
    }

    test("a double click declines one request, and the focus stays in the section", async () => {
      await askForTrust(ann);
      await askForTrust(ben);
      await glance();
      await expect.poll(() => button("Decline").count()).toBe(2);
      await doubleClick(button("Decline").first(), () =>
        expect.poll(() => button("Decline").count()).toBe(1),
      );
      expect(await page.locator(":focus").textContent()).toBe("Waiting for you");
      expect(await waiting("trust_request")).toHaveLength(1);
    });

    test("a grant leaves a request for a tier waiting", async () => {
      const [{ peer }] = await waiting("trust_request");
      await cell("advice", peer.name).click();
      for (const none of ["No end", "No limit"]) await dialog.getByLabel(none).check();
      await confirm("Grant…");
      expect(await waiting("trust_request")).toHaveLength(1);
      await owner.control("trust/decline", { peer: peer.id });
      await owner.control("trust/revoke", { peer: peer.id, skill: "advice" });
    });

    test("changing a grant keeps the end that was left blank", async () => {
      await owner.control("trust/grant", { peer: "ann", skill: "audit", forMs: HOUR, calls: 5 });
      const { until } = await accessOf("ann", "audit");
      await cell("audit", "ann").click();
      await dialog.getByText("A grant from you").click();
      await dialog.getByLabel("New number of calls").fill("9");
      await confirm("Change this grant");
      expect(await accessOf("ann", "audit")).toMatchObject({ until, callsLeft: 9 });
    });

    test("Deny says that it ends a grant, and a double click on it opens no cell", async () => {
      for (const name of ["row-1", "row-2", "row-3"]) await addPeer(name);
      await cell("audit", "ann").click();
      expect(await review("Deny, and end its grants")).toContain("That ends its grant of audit");
      // The grid is brought under the button, wherever the page has it.
      const { y: from } = await cell("audit", "ann").boundingBox();
      const { y: to } = await button("Confirm").boundingBox();
      await page.evaluate(`document.body.style.paddingBottom = "100vh"; scrollBy(0, ${from - to})`);
      await doubleClick(button("Confirm"), () => cellSays("audit", "ann", /denied/));
      await page.evaluate("new Promise(requestAnimationFrame)");
      expect(await dialog.isVisible()).toBe(false);
    });

    test("an unapproved skill's denial shows, and Grant says that it lifts it", async () => {
      await owner.control("trust/deny", { peer: "ben", skill: "reader" });
      await glance();
      await cellSays("reader", "ben", /unapproved · denied/);
      await cell("reader", "ben").click();
      for (const none of ["No end", "No limit"]) await dialog.getByLabel(none).check();
      await confirm("Grant, and lift the denial");
      await cellSays("reader", "ben", /unapproved · granted/);
    });

    test("a Finish dialog that has gone stale takes no second tier", async () => {
      await addPeer("zed", { to: "PRIVILEGED" });
      await owner.control("okr/open", { name: "zed", peers: ["zed"] });
      await visit("Invites");
      await button("Finish…").click();
      await review("Finish OKR");
      // The OKR ends after the click, and before the daemon hears of it.
      async function overtake(route) {
        await owner.control("trust/okr-done", { target: "zed", kind: "peer" });
        await route.continue();
      }
      await page.route("**/commit", overtake, { times: 1 });
      await button("Confirm").click();
      await says(/has changed since it was shown|No open OKR|is done now/, dialog);
      expect(await show("zed")).toMatchObject({ tier: "INTERNAL" });
    });
  });

  describe("says what is so", () => {
    test("a grant that is used up, and a count that limits nothing", async () => {
      for (const skill of ["audit", "advice"])
        await owner.control("trust/grant", { peer: "ben", skill, calls: 1 });
      await call(ben, "audit");
      await glance();
      await cellSays("audit", "ben", /Closed, access ended/);
      await cellSays("advice", "ben", /Open by tier and grant, no end$/);
    });

    test("advice for a blocked peer is to unblock it", async () => {
      await owner.control("peers/block", { peer: "row-1", blocked: true });
      await heading("rowheader", "row-1").click();
      await button("View as this client").click();
      await says("unblock it", dialog);
    });

    test("the invite form offers served skills, warns as the command does, and lists ids", async () => {
      await button("Invite…").click();
      await dialog.getByLabel("advice").waitFor();
      expect(await dialog.getByLabel("reader").count()).toBe(0);
      await dialog.getByLabel("Name for the client").fill("ann");
      await dialog.getByLabel("A team").check();
      await dialog.getByPlaceholder("or a longer access").waitFor();
      await dialog.getByLabel("A team").uncheck();
      await dialog.getByLabel("advice").check();
      await dialog.getByLabel("Calls to each").fill("3");
      await dialog.getByLabel("No end").check();
      expect(await review("Make invite")).toContain("You have a peer called ann");
      await button("Confirm").click();
      await dialog.getByLabel("Invitation").waitFor();
      await press("Close");
      await visit("Invites");
      const { id } = (await owner.control("invites/list", {})).invites.at(-1);
      await says("by grant, no end, 3 calls left", rows("Invites").filter({ hasText: id }));
    });

    test("a hung daemon is found out, and an invite that is shown once outlasts it", async () => {
      await button("Invite…").click();
      for (const choice of ["The tier KNOWN", "No end"]) await dialog.getByLabel(choice).check();
      await review("Make invite");
      await button("Confirm").click();
      const invitation = await dialog.getByLabel("Invitation").inputValue();
      const thaw = await owner.freeze("core");
      try {
        await glance();
        await says("did not answer the latest request", dialog);
        expect(await page.getByText("has stopped").count()).toBe(0);
      } finally {
        thaw();
      }
      await glance();
      await dialog.getByText("did not answer").waitFor({ state: "hidden" });
      expect(await dialog.getByLabel("Invitation").inputValue()).toBe(invitation);
    });

    test("queued calls show, and an empty filter says that it is one", async () => {
      const held = Promise.withResolvers();
      model.script = () => held.promise;
      const calls = [call(ann, "advice"), call(ann, "advice")];
      await visit("Jobs");
      await says("ann", rows("Queued jobs"));
      held.resolve("Fine.");
      await Promise.all(calls);
      await page.getByLabel("Client", { exact: true }).selectOption({ label: "row-2" });
      await page.getByLabel("Skill", { exact: true }).selectOption("stray");
      await says("Nothing matches this filter");
    });
  });

  describe("shows what is needed", () => {
    test("a trace has its halt, peer and time, and its row stays under the pointer", async () => {
      await expect(call(ann, "stray")).rejects.toMatchObject({ code: "SKILL_FAILED" });
      await visit("Jobs");
      await button("15 effects").hover();
      await call(ben, "advice");
      await glance();
      await says("New entries show when the pointer leaves");
      await page.mouse.down();
      await page.mouse.up();
      await says("/srv/ledger", dialog.getByRole("list", { name: "Its halt" }));
      expect(await dialog.textContent()).toMatch(/Trace of stray.*Clientann.*Time\d{4}-/);
    });

    test("a quarantined cell has the evidence beside Release", async () => {
      await cell("stray", "ann").click();
      await says("/srv/ledger", dialog);
      await confirm("Release");
    });

    test("Block on a quarantine blocks no stranger", async () => {
      const open = { skapi: { min_tier: "untrusted" }, handler: STRAY };
      await owner.serve([net.skill("public", open)]);
      const stranger = await net.agent("stranger");
      await expect(call(stranger, "public", "hi", { peer: owner.id })).rejects.toThrow();
      await glance();
      await button("Review…", card("public is quarantined")).click();
      await button("Release", dialog).waitFor();
      expect(await button(/^Block/, dialog).count()).toBe(0);
      await confirm("Release");
    });

    test("a large number is refused in plain words, and 1h 30m is a duration", async () => {
      await cell("audit", "row-2").click();
      await dialog.getByLabel("Lasts").fill("1h 30m");
      await dialog.getByLabel("Calls").fill("99999999999999999999");
      await button("Grant…", dialog).click();
      await says("is not a whole number from 1 to", dialog);
      await dialog.getByLabel("Calls").fill("");
      await dialog.getByLabel("No limit").check();
      await confirm("Grant…");
      await cellSays("audit", "row-2", /ends in 1h (29|30)m/);
    });

    test("an overdue proposal can be accepted with a new deadline", async () => {
      await owner.control("trust/promote", { peer: "ben", to: "INTERNAL" });
      const deadline = new Date(Date.now() + 3000).toISOString();
      await ben.control("okr/propose", { peer: "owner", name: "late", deadline });
      await expect.poll(() => Date.now()).toBeGreaterThan(Date.parse(deadline));
      await glance();
      await button("Review…", card("proposes the OKR late")).click();
      await says("The proposed deadline has passed", dialog);
      await dialog.getByLabel("Lasts").fill("7d");
      await confirm("Accept");
      const { okrs } = await owner.control("okr/list", {});
      expect(okrs.at(-1)).toMatchObject({ name: "late", state: "open" });
    });

    test("a skill that is not ready says why, and what to allow", async () => {
      const written = { body: "Run scripts/fill.py.", files: { "scripts/fill.py": "print(1)" } };
      await owner.serve([net.skill("forms", written)]);
      await glance();
      await says("skapi skill allow forms scripts", card("It needs scripts"));
      await heading("columnheader", /forms.*needs scripts/).click();
      await says("skapi skill allow forms scripts", dialog);
    });

    test("a skill that has moved is approved with what it takes over", async () => {
      const root = dirname(dirname(net.file("shelf/mover/handler.ts", ECHO)));
      net.file("shelf/mover/SKILL.md", "---\nname: mover\ndescription: Moves.\n---\n");
      await owner.serve([root]);
      await owner.control("trust/deny", { peer: "ann", skill: "mover" });
      renameSync(join(root, "mover"), join(root, "moved"));
      await button("Review…", card("mover needs your approval")).click();
      await says("takes over the grants, denials, hiding and settings of mover", dialog);
      await press("Approve");
      await cellSays("mover", "ann", /Closed, denied$/);
    });

    test("one click lets replies quote a withheld passage, and one takes that back", async () => {
      const passage = prose(WORDS).split(/\s+/).slice(300, 312).join(" ");
      model.script = () => WORDS.slice(0, 245).join(" ");
      await call(ben, "advice");
      model.script = () => passage;
      const reply = async () => (await call(ben, "advice")).output.result;
      expect(await reply()).toContain("[withheld]");
      await heading("columnheader", "advice").click();
      await button("Withheld passages…").click();
      await button("Let replies quote this", card(WORDS[305])).click();
      await button("Make private again").waitFor();
      expect(await reply()).toBe(passage);
      await button("Make private again").click();
      await button("Let replies quote this").waitFor();
      expect(await reply()).toContain("[withheld]");
    });

    test("the owner sees a session, and ends it", async () => {
      const { session } = await call(ann, "advice", "hello", { session: true });
      await visit("Jobs");
      await button("End…", rows("Sessions").filter({ hasText: "ann" })).click();
      await press("End session");
      await says("No client has a conversation open");
      await expect(call(ann, "advice", "and?", { session })).rejects.toMatchObject({
        code: "NO_SESSION",
      });
    });

    test("prices are set here, and a statement is the command line's", async () => {
      await visit("Money");
      await says("Nothing was charged");
      await button("Change…", rows("Prices").filter({ hasText: "advice" })).click();
      await dialog.getByLabel("Amount").fill("2,50");
      await button("Set price").click();
      await says('"2,50" is not an amount', dialog);
      await dialog.getByLabel("Amount").fill("2.5");
      await dialog.getByLabel("Currency").fill("usd");
      await press("Set price");
      await visit("Overview");
      await cell("advice", "ann").click();
      await says("2.50 USD a job", dialog);
      await button("Its own price…").click();
      await dialog.getByLabel("Amount").fill("2");
      await press("Set price");

      for (const caller of [ann, ben]) {
        await caller.control("discover", { peer: "owner", accept: true });
        await call(caller, "advice");
      }
      const { spent } = await settledStatements(owner, ann);
      await visit("Money");
      await says("Earned 4.50 USD");
      await button("Statement…", rows("Earned").filter({ hasText: "ann" })).click();
      await says(spent.lines[0].job, dialog);
      for (const [name, flag] of [
        ["Save as a page", "--html"],
        ["Save as CSV", "--csv"],
      ])
        expect(await saved(name)).toBe((await owner.cli(["statement", "ann", flag])).stdout);
    });

    test("usage keeps a removed peer apart from a new one of its name, by day and by peer", async () => {
      await owner.control("peers/remove", { peer: "ann" });
      await owner.control("peers/rename", { peer: "ben", name: "ann" });
      const [former, latter] = [ann, ben].map(({ id }) => `ann (${id.slice(0, 8)})`);
      await visit("Usage");
      await says(former, rows("Usage by client"));
      await page.getByLabel("Client", { exact: true }).selectOption({ label: latter });
      await expect.poll(() => rows("Usage by client").count()).toBe(1);
      const { usage } = await owner.control("usage", { by: ["day"], peer: ben.id });
      const latest = usage.filter(({ day }) => day === usage.at(-1).day);
      expect(await rows("Usage by day").first().locator("td").nth(1).textContent()).toBe(
        String(latest.reduce((sum, { calls }) => sum + calls, 0)),
      );
      const csv = await saved("Export CSV");
      expect([csv.includes(former), csv.includes(latter)]).toEqual([false, true]);
    });
  });
});
