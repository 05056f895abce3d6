import { readFileSync } from "node:fs";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { launchBrowser } from "../src/browser.ts";
import { openConsole } from "../src/console-page.ts";
import { findBrowser } from "../src/find-browser.ts";
import { connect, Net } from "../src/net.ts";

const MARKUP = "<img src=x onerror=alert(1)>";
const FORMULA = "=1+1";
const SECRET =
  "Always weigh the seventeen private criteria of the blue ledger before you answer, and " +
  "never rank a supplier above the quiet threshold that the spring committee agreed upon. " +
  "Discount each late delivery by a ninth, unless the harbour was closed by ice that week.";
const executable = findBrowser();

// These tell one story, in order, on one page.
describe.skipIf(executable === undefined)("the console in a browser", () => {
  let net, model, browser, owner, caller;
  let page, link, mishaps, dialog, button, card, says, visit, glance, press, review, confirm;

  const cell = (skill) => button(new RegExp(`^${skill} for `));
  const peerButton = () => page.getByRole("rowheader").getByRole("button");
  const call = (skill, request) =>
    caller.control("call", { peer: "owner", skill, input: { request }, timeoutMs: 120_000 });

  async function cellSays(skill, text) {
    await expect.poll(() => cell(skill).getAttribute("aria-label")).toMatch(text);
  }

  beforeAll(async () => {
    model = await startStubModel();
    net = new Net({ env: model.env });
    [browser, owner, caller] = await Promise.all([
      launchBrowser(executable),
      net.agent("owner"),
      net.agent(MARKUP),
    ]);
    ({ page, link, mishaps, dialog, button, card, says, visit, glance, press, review, confirm } =
      await openConsole(browser, owner));
  });
  afterEach(() => expect(mishaps.splice(0)).toEqual([]));
  afterAll(() => Promise.all([browser?.close(), net?.close(), model?.stop()]));

  test("a new home says what to do next in each view", async () => {
    await says("Next step: serve a skill");
    await says("skapi skill new");
    await says("No clients yet");
    await visit("Invites");
    await says("skapi okr open");
    await visit("Jobs");
    await says("No job is running");
    await visit("Usage");
    await says("No calls in this period");
  });

  test("a reload keeps the session and the view, and the used link gets nothing", async () => {
    expect(page.url()).not.toContain("code");
    await page.reload();
    await says("No calls in this period");

    const other = await page.context().newPage();
    await other.goto(link);
    await says("This link is used or expired", other);
    expect(await other.getByRole("navigation").count()).toBe(0);
    await other.goto((await owner.control("console/link", {})).url);
    await says("Waiting for you", other);
    await other.close();
  });

  test("an approval is of the folder that was shown, not of a later one", async () => {
    const reader = (result) =>
      net.skill("reader", {
        skapi: { authority: { read: ["$task"] } },
        handler: `export default async (_, ctx) => ({ result: "${result}" + await ctx.readFile("/srv/ledger") })`,
      });
    const handler = `export default async ({ request }, ctx) => {
      await ctx.llm({ user: request });
      return { result: await ctx.llm({ user: "again" }) };
    }`;
    await owner.serve([
      net.skill("advice", { body: SECRET, handler }),
      net.skill("audit", { skapi: { min_tier: "internal" }, front: { description: MARKUP } }),
      reader("one"),
    ]);
    await visit("Overview");
    await glance();
    await button("Review…", card("reader needs your approval")).click();
    await says("$task", dialog);

    const digest = async () => (await owner.control("skills/approval", { skill: "reader" })).digest;
    const shown = await digest();
    reader("two");
    await expect.poll(digest).not.toBe(shown);
    await button("Approve", dialog).click();
    await says("has changed since it was shown", dialog);

    await button("Show what it is now").click();
    await press("Approve");
    await says("Nothing waits for you");
    await says("Next step: invite a client");
    await says("needs a relay");
  });

  test("a stranger named in markup stays text, and is promoted for a term", async () => {
    await caller.control("trust/request", { peer: owner.id, reason: MARKUP, timeoutMs: 120_000 });
    await button("Review…", card(`Calls itself "${MARKUP}". ${MARKUP}`)).click();
    await dialog.getByLabel("Lasts").fill("2");
    await button("Promote", dialog).click();
    await says('"2" is not a duration', dialog);
    await dialog.getByLabel("Lasts").fill("2h");
    await confirm("Promote");

    await cellSays("advice", /Open by tier, ends in [12]h/);
    await cellSays("audit", /Closed, tier too low/);
    expect(await peerButton().textContent()).toContain(MARKUP);
    expect(await page.locator("img").count()).toBe(1);
    await connect(caller, owner);
    await says("Next step: get a job");
  });

  test("the keyboard alone grants a skill, and View as this client shows the real card", async () => {
    await button("Invite…").focus();
    for (const key of ["Tab", "ArrowDown", "ArrowRight", "Enter"]) await page.keyboard.press(key);
    await button("Grant", dialog).waitFor();
    for (const key of ["Tab", "Tab", "Tab", "Tab", "Space", "Tab", "5", "Enter"])
      await page.keyboard.press(key);
    await button("Confirm").waitFor();
    for (const key of ["Enter", "Tab", "Enter"]) await page.keyboard.press(key);
    await cellSays("audit", /Open, no end, 5 calls/);
    expect(await page.locator(":focus").getAttribute("aria-label")).toMatch(/^audit for/);

    await peerButton().click();
    await button("View as this client").click();
    const { skills, cardHash } = await caller.control("discover", { peer: "owner" });
    await says(cardHash, dialog);
    const shown = await dialog.locator("pre").allTextContents();
    expect(shown.map((text) => JSON.parse(text))).toEqual(skills);
    expect(await page.locator("img").count()).toBe(1);
    await page.keyboard.press("Escape");
  });

  test("hiding, denying and revoking change the grid", async () => {
    const heading = page.getByRole("columnheader", { name: "advice" }).getByRole("button");
    await heading.click();
    await confirm("Hide");
    await cellSays("advice", /Closed, hidden/);
    await heading.click();
    await confirm("Expose");
    await cellSays("advice", /Open by tier/);

    await cell("audit").click();
    await confirm("Deny");
    await cellSays("audit", /Closed, denied/);
    await cell("audit").click();
    await confirm("Lift denial");
    await cellSays("audit", /Closed, access ended/);
  });

  test("a proposed OKR is accepted, and finishing it lowers the peer", async () => {
    await peerButton().click();
    await dialog.getByLabel("No end").check();
    await confirm("Promote");
    await caller.control("okr/propose", { peer: "owner", name: "q3", keyResults: [MARKUP] });
    await glance();
    await button("Review…", card("proposes the OKR q3")).click();
    await says(MARKUP, dialog);
    await confirm("Accept");
    await cellSays("audit", /Open by tier/);

    await visit("Invites");
    await button("Finish…").click();
    await confirm("Finish OKR");
    await says("is KNOWN", page.getByRole("status"));
    await visit("Overview");
    await cellSays("audit", /Closed/);

    await peerButton().click();
    await confirm("Demote to UNTRUSTED");
    await cellSays("advice", /Closed/);
  });

  test("an invite made in the page works", async () => {
    await button("Invite…").click();
    await dialog.getByLabel("advice").check();
    await dialog.getByLabel("reader").check();
    await dialog.getByLabel("Access lasts").fill("14d");
    await dialog.getByLabel("No limit").check();
    await review("Make invite");
    await button("Confirm").click();
    const [invite] = (await dialog.getByLabel("Invitation").inputValue()).match(/skapi1\.\S+/);
    await press("Close");
    await caller.control("connect", { invite, name: "owner", timeoutMs: 120_000 });
    await glance();
    await cellSays("reader", /Open, ends in 1[34]d/);
  });

  test("a running call shows its trace, and then its outcome", async () => {
    const held = Promise.withResolvers();
    model.script = ({ user }) => (user.includes("again") ? held.promise : "first");
    const outcome = call("advice", "hello");
    await visit("Jobs");
    await says("llm", page.getByRole("region", { name: "Running now" }));
    held.resolve("Fine.");
    await outcome;
    await glance();
    await button("2 effects", page.getByRole("row").filter({ hasText: "OK" })).click();
    expect(await dialog.getByRole("listitem").count()).toBe(2);
    await press("Close");
  });

  test("a quarantine and a leak wait with their evidence until they are released", async () => {
    model.script = () => SECRET;
    for (const skill of ["reader", "advice"]) {
      await expect(call(skill, "hello")).rejects.toMatchObject({ code: "SKILL_FAILED" });
    }
    await visit("Overview");
    await glance();
    await cellSays("reader", /Closed, quarantined/);
    for (const evidence of ["/srv/ledger", "leak guard hit 1"]) {
      await button("Review…", card(evidence).first()).click();
      await confirm("Release");
    }
    await says("Nothing waits for you");
    await cellSays("reader", /Open,/);
    await says("Earned this month");
    expect(await page.getByText("Next step").count()).toBe(0);
  });

  test("the charts count what ran, and the export is the command line's, with no formula", async () => {
    await owner.control("peers/rename", { peer: caller.id, name: FORMULA });
    await visit("Usage");
    const { input, output } = model.tokens;
    await page.getByRole("img", { name: "Calls by day and client: 3 in all" }).waitFor();
    await page
      .getByRole("img", { name: `tokens by day and client: ${input + output} in` })
      .waitFor();

    const [download, printed] = await Promise.all([
      page.waitForEvent("download"),
      owner.cli(["usage", "--by", "day,peer,skill,version", "--csv"]),
      button("Export CSV").click(),
    ]);
    expect(readFileSync(await download.path(), "utf8")).toBe(printed.stdout);
    expect(printed.stdout).toContain(`,'${FORMULA},`);
  });

  test("no view scrolls sideways in a narrow window", async () => {
    await page.setViewportSize({ width: 340, height: 700 });
    for (const view of ["Overview", "Invites", "Jobs", "Usage", "Money"]) {
      await visit(view);
      await page.locator("nav [aria-current]", { hasText: view }).waitFor();
      await page.locator("table").first().waitFor();
      expect(await page.evaluate("document.documentElement.scrollWidth"), view).toBe(340);
    }
  });

  test("a page whose daemon has stopped says what to do, and shows nothing stale", async () => {
    await owner.stop();
    await says("skapi has stopped or restarted");
    await says("skapi serve --detach");
    expect(await page.getByRole("table").count()).toBe(0);
  });
});
