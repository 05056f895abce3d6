import { decodeInvite } from "@skapi/protocol/invite";
import { describe, expect, test } from "vitest";
import { launchBrowser } from "../src/browser.ts";
import { openConsole } from "../src/console-page.ts";
import { findBrowser } from "../src/find-browser.ts";
import { Net } from "../src/net.ts";
import { PublicRelay } from "../src/public-relay.ts";

const executable = findBrowser();

describe.skipIf(executable === undefined)("the console", () => {
  test("with two networks, an invite names the chosen one, and a failing one is named", async () => {
    await using net = new Net();
    await using browser = await launchBrowser(executable);
    const [owner, relay] = await Promise.all([net.agent("owner"), PublicRelay.start(net)]);
    await owner.cli(["network", "add", await relay.link("me")]);
    const { page, dialog, button, says, visit } = await openConsole(browser, owner);
    await visit("Invites");
    for (const network of ["local", relay.url]) {
      await button("Invite…").click();
      await dialog.getByLabel("Network").selectOption(network);
      for (const choice of ["The tier KNOWN", "No end"]) await dialog.getByLabel(choice).check();
      await button("Make invite").click();
      await button("Confirm").click();
      const [invite] = /skapi1\.[\w-]+/.exec(await dialog.getByLabel("Invitation").inputValue());
      expect(decodeInvite(invite).network).toBe(network);
      await page.keyboard.press("Escape");
    }
    await relay.kill();
    await says(`Nobody can reach this agent on ${relay.url}`);
    await says("Network: local");
  });
});
