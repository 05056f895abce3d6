// Owner, relay and clients on machines of their own, through nginx with TLS.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { COMPANY_PROXY, Deployment, RELAY_URL } from "../src/deployment.ts";
import { whyNoMachines } from "../src/machines.ts";

describe.skipIf(whyNoMachines())("across machines", () => {
  let deployment, relay, link;
  let homes = 0;

  beforeAll(async () => {
    deployment = new Deployment();
    relay = await deployment.start();
    link = await relay.link("visitor");
  });
  afterAll(() => deployment[Symbol.asyncDispose]());

  async function refusal(place, env) {
    const home = deployment.home(`new-${++homes}`, place, env);
    const { code, stderr } = await home.cli(["network", "add", link]);
    expect(code).not.toBe(0);
    expect(stderr).not.toMatch(new RegExp(`${link.match(/\.(.{32})@/)[1]}|letmein|guessed`));
    return stderr;
  }

  test("calls, a workspace and a CI invite work, also after the proxies restart", async () => {
    await deployment.useEverything();
    await deployment.restartProxies();
    await deployment.useEverything();
  });

  test("the office has no way out but its proxy, which NO_PROXY turns off", async () => {
    expect(await refusal("office", { NO_PROXY: "localhost,.example.com" })).toContain(
      `${RELAY_URL} is down, or cannot be reached`,
    );
  });

  test("errors tell apart a certificate, a proxy's password, no WebSocket and a relay that is down", async () => {
    const [untrusted, unauthorised] = await Promise.all([
      refusal("client", { NODE_EXTRA_CA_CERTS: "" }),
      refusal("office", { HTTPS_PROXY: COMPANY_PROXY.replace("letmein", "guessed") }),
    ]);
    expect(untrusted).toMatch(/certificate .* is not trusted.*NODE_EXTRA_CA_CERTS/s);
    expect(unauthorised).toMatch(/HTTPS_PROXY .* refuses it with 40[17]/);

    const state = async () =>
      (await deployment.agents[1].cli(["status", "--json"])).json.networks[0];
    await deployment.restartProxies((site) => site.replaceAll(/proxy_set_header.*/g, ""));
    await expect
      .poll(state)
      .toMatchObject({ fault: "proxy", problem: expect.stringContaining("refuses WebSocket") });
    await relay.kill();
    await expect
      .poll(state)
      .toMatchObject({ fault: "down", problem: expect.stringContaining("its proxy answers 502") });

    const log = readFileSync(join(deployment.net.dir, "access.log"), "utf8");
    expect(log).toContain(" 502 ");
    expect(log).not.toMatch(/[0-9a-f]{12}\./);
  });
});
