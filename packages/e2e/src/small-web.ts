// A web of a test's own, in a network namespace with no route out. Its addresses exist only there.
// Each port of it leads, through a socket file, to a server in the test's process.

import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect, createServer as createPipeServer, type Server } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Agent } from "./agent.ts";
import { Machine } from "./machines.ts";
import { Net } from "./net.ts";

export const PUBLIC_ADDRESS = "11.0.0.1";
export const PRIVATE_ADDRESS = "10.9.9.9";
const PUBLIC_NAMES = ["shop.example", "www.shop.example", "evil.example", "docs.example"];
const PROXY_VARIABLES = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"];

function pipeTo(port: number): Server {
  return createPipeServer((socket) => {
    const onward = connect(port, "127.0.0.1").on("error", () => socket.destroy());
    socket.on("error", () => onward.destroy());
    socket.pipe(onward).pipe(socket);
  });
}

export class SmallWeb implements AsyncDisposable {
  readonly net: Net;
  /** What the public sites have been asked. */
  readonly requests: IncomingMessage[] = [];
  /** How many connections its private addresses have had. */
  intrusions = 0;
  machine!: Machine;
  readonly #parts = new AsyncDisposableStack();
  readonly #certificate: string;

  constructor() {
    const names = PROXY_VARIABLES.flatMap((name) => [name, name.toLowerCase()]);
    this.net = new Net({ env: Object.fromEntries(names.map((name) => [name, ""])) });
    this.#parts.use(this.net);
    this.#certificate = join(this.net.dir, "sites.pem");
  }

  /** `site` answers for every public name. The test's `loopback` servers have the same URLs inside. */
  async start(site: RequestListener, loopback: string[]): Promise<void> {
    const { net } = this;
    const hosts = [
      `${PUBLIC_ADDRESS} ${PUBLIC_NAMES.join(" ")} uncertified.example`,
      `${PRIVATE_ADDRESS} inside.example both.example`,
      `${PUBLIC_ADDRESS} both.example`,
    ];
    const machine = this.#parts.use(await Machine.start(net, "web", hosts.join("\n")));
    this.machine = machine;
    for (const address of [PUBLIC_ADDRESS, PRIVATE_ADDRESS])
      machine.exec("ip", "address", "add", `${address}/32`, "dev", "lo");
    const system = { "resolv.conf": "nameserver 127.0.0.1", "nsswitch.conf": "hosts: files dns" };
    for (const [name, line] of Object.entries(system))
      machine.exec("mount", "--bind", net.file(name, `${line}\n`), `/etc/${name}`);

    const key = net.file("sites.key", "");
    const names = PUBLIC_NAMES.map((name) => `DNS:${name}`).join(",");
    const request = `req -x509 -newkey ed25519 -nodes -subj /CN=sites -addext subjectAltName=${names}`;
    machine.exec("openssl", ...request.split(" "), "-keyout", key, "-out", this.#certificate);
    const tls = { key: readFileSync(key), cert: readFileSync(this.#certificate) };
    const answer: RequestListener = (incoming, response) => {
      this.requests.push(incoming);
      site(incoming, response);
    };
    const inner = createPipeServer((socket) => void (this.intrusions++, socket.destroy()));
    const mirrored = loopback.map((url) => Number(new URL(url).port));
    const ports = [
      await this.#listen(createServer(answer), [PUBLIC_ADDRESS], 80),
      await this.#listen(createTlsServer(tls, answer), [PUBLIC_ADDRESS], 443),
      await this.#listen(inner, [PRIVATE_ADDRESS, "127.0.0.1"], 80),
      ...(await Promise.all(
        mirrored.map((port) => this.#listen(pipeTo(port), ["127.0.0.1"], port)),
      )),
    ].flat();
    const plan = { ports, answers: [PUBLIC_ADDRESS, PRIVATE_ADDRESS] };
    writeFileSync(join(net.dir, "plan.json"), JSON.stringify(plan));
    const program = fileURLToPath(new URL("small-web-inside.ts", import.meta.url));
    await machine.serve(mirrored.at(-1)!, process.execPath, program, join(net.dir, "plan.json"));
  }

  /** A home in the namespace, which trusts the sites' certificate. Only its `cli` reaches it. */
  home(name: string, env: NodeJS.ProcessEnv = {}): Agent {
    const { launcher } = this.machine;
    return this.net.home(name, {
      launcher,
      env: { NODE_EXTRA_CA_CERTS: this.#certificate, ...env },
    });
  }

  async #listen(server: Server, hosts: string[], port: number): Promise<object[]> {
    const path = join(this.net.dir, `${hosts[0]}-${port}`);
    await once(server.listen(path), "listening");
    this.#parts.defer(() => void server.close());
    return hosts.map((host) => ({ host, port, path }));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#parts.disposeAsync();
  }
}
