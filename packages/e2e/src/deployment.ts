import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { shippedPath } from "@skapi/host/shipped";
import type { Agent } from "./agent.ts";
import { Machine } from "./machines.ts";
import { Net } from "./net.ts";
import type { Finished, RunOptions, Running } from "./processes.ts";
import { PublicRelay } from "./public-relay.ts";

const HOST = "relay.example.com";
export const RELAY_URL = `wss://${HOST}`;
export const COMPANY_PROXY = "http://staff:letmein@10.77.4.1:3128";
const TINYPROXY = "Port 3128\nConnectPort 443\nTimeout 60\nBasicAuth staff letmein\n";
const ECHO = "export default ({ request }) => ({ result: request });";
const REVERSE = `export default async ({ request }, ctx) => {
  const path = "$task/" + request;
  await ctx.writeFile(path, (await ctx.readBytes(path)).reverse());
  return { result: "Done." };
};`;

type Place = "server" | "owner" | "client" | "gateway" | "office";

async function succeed(agent: Agent, args: string[], options?: RunOptions): Promise<Finished> {
  const finished = await agent.cli(args, options);
  assert.equal(finished.code, 0, `${agent.name}, skapi ${args[0]}: ${finished.stderr}`);
  return finished;
}

/**
 * A relay behind nginx, an owner and two clients, each on a machine of its own and set up as
 * docs/networks.md says. The office can neither name nor reach the server, but through its gateway.
 */
export class Deployment implements AsyncDisposable {
  readonly net: Net;
  /** The owner, and the two clients. */
  readonly agents: Agent[] = [];
  readonly #parts = new AsyncDisposableStack();
  readonly #machines = new Map<Place, Machine>();
  readonly #certificate: string;
  #proxies: Running[] = [];
  #teamInvite = "";
  #rounds = 0;

  constructor() {
    const noProxy = { HTTPS_PROXY: "", https_proxy: "", NO_PROXY: "", no_proxy: "" };
    this.net = this.#parts.use(new Net({ env: noProxy }));
    this.#certificate = join(this.net.dir, "fullchain.pem");
  }

  #machine(place: Place): Machine {
    return this.#machines.get(place) ?? assert.fail(`${place} has not been started`);
  }

  /** A new home on that machine, which trusts the certificate and knows its way out. */
  home(name: string, place: Place, env: NodeJS.ProcessEnv = {}): Agent {
    return this.net.home(name, {
      launcher: this.#machine(place).launcher,
      env: {
        NODE_EXTRA_CA_CERTS: this.#certificate,
        SKAPI_RELAY_DIR: join(this.net.dir, `${place}-relay`),
        ...(place === "office" && { HTTPS_PROXY: COMPANY_PROXY }),
        ...env,
      },
    });
  }

  async #layCables(): Promise<void> {
    const add = async (place: Place, serverAt?: string): Promise<Machine> => {
      const hosts = serverAt === undefined ? "" : `${serverAt} ${HOST}`;
      const machine = await Machine.start(this.net, place, hosts, this.#machines.get("server"));
      this.#machines.set(place, this.#parts.use(machine));
      return machine;
    };
    const server = await add("server");
    for (const [index, place] of (["owner", "client", "gateway"] as const).entries()) {
      server.cableTo(await add(place, `10.77.${index + 1}.1`), index + 1);
    }
    this.#machine("gateway").cableTo(await add("office"), 4);
  }

  /** Starts nginx with `config/nginx.conf`, and the company's proxy, after killing any that run. */
  async restartProxies(change: (site: string) => string = (site) => site): Promise<void> {
    for (const { child } of this.#proxies) child.kill("SIGKILL");
    await Promise.all(this.#proxies.map(({ finished }) => finished));
    const { dir } = this.net;
    const shipped = readFileSync(shippedPath("config/nginx.conf"), "utf8");
    const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    const nginx = this.net.file(
      "nginx.conf",
      `user root root; daemon off; master_process off; pid ${dir}/nginx.pid; events {}
       http {
         access_log ${dir}/access.log;
         ${folders.map((name) => `${name}_temp_path ${dir}/nginx;`).join(" ")}
         ${change(shipped.replaceAll(`/etc/letsencrypt/live/${HOST}`, dir))}
       }`,
    );
    const tinyproxy = this.net.file("tinyproxy.conf", TINYPROXY);
    this.#proxies = await Promise.all([
      this.#machine("server").serve(443, "nginx", "-e", "stderr", "-c", nginx),
      this.#machine("gateway").serve(3128, "tinyproxy", "-d", "-c", tinyproxy),
    ]);
  }

  async start(): Promise<PublicRelay> {
    const { net } = this;
    await this.#layCables();
    const server = this.#machine("server");
    const request = `req -x509 -newkey ed25519 -nodes -subj /CN=${HOST} -addext subjectAltName=DNS:${HOST}`;
    const files = ["-keyout", join(net.dir, "privkey.pem"), "-out", this.#certificate];
    server.exec("openssl", ...request.split(" "), ...files);
    await this.restartProxies();

    const owner = this.home("acme", "owner");
    const skills = dirname(net.skill("echo", { handler: ECHO }));
    net.skill("reverse", { skapi: { workspace: true }, handler: REVERSE });
    const [relay] = await Promise.all([
      PublicRelay.start(net, { url: RELAY_URL, port: 8080, launcher: server.launcher }),
      succeed(owner, ["serve", skills, "--detach", "--name", "acme"]),
    ]);
    await succeed(owner, ["network", "add", await relay.link("me")]);

    const invite = async (...flags: string[]): Promise<string> =>
      (await succeed(owner, ["invite", "--json", "--for", ...flags])).json.invite;
    const clients = (["client", "office"] as const).map(async (place) => {
      const client = this.home(place, place);
      await succeed(client, ["connect", await invite(place), "--timeout", "2m"]);
      return client;
    });
    this.agents.push(owner, ...(await Promise.all(clients)));
    this.#teamInvite = await invite("ci", "--team", "--skills", "echo");
    return relay;
  }

  /** A call and a workspace from each client, and a call from a new CI job. Throws if one fails. */
  async useEverything(): Promise<void> {
    const round = `round-${++this.#rounds}`;
    const echo = async (caller: Agent, ...peer: string[]): Promise<void> => {
      const { stdout } = await succeed(caller, ["call", ...peer, "echo", `request=${round}`]);
      assert.match(stdout, new RegExp(round));
    };
    const work = async (caller: Agent): Promise<void> => {
      await echo(caller, "acme");
      const file = this.net.file(`${caller.name}-${round}/note.txt`, round);
      const call = ["call", "acme", "reverse", "request=note.txt", "--dir", ".", "--apply"];
      await succeed(caller, call, { cwd: dirname(file) });
      assert.equal(readFileSync(file, "utf8"), Buffer.from(round).reverse().toString());
    };
    const job = this.home(`ci-${round}`, "office", { SKAPI_INVITE: this.#teamInvite });
    await Promise.all([...this.agents.slice(1).map(work), echo(job)]);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#parts.disposeAsync();
  }
}
