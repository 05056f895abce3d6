import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface SiteRequest {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface Site {
  origin: string;
  port: number;
  requests: SiteRequest[];
  stop(this: void): void;
}

/** A web server on loopback. It redirects to a request's `to` parameter, or echoes the request. */
export async function startSite(): Promise<Site> {
  const requests: SiteRequest[] = [];
  function respond(request: SiteRequest, response: ServerResponse): void {
    requests.push(request);
    const location = new URLSearchParams(request.url.split("?")[1]).get("to");
    if (location === null) response.end(JSON.stringify(request));
    else response.writeHead(302, { location }).end();
  }
  const server = createServer((incoming, response) => {
    const { method = "", url = "", headers } = incoming;
    void text(incoming).then((body) => respond({ method, url, headers, body }, response));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    origin: `http://127.0.0.1:${port}`,
    port,
    requests,
    stop: () => server.close().closeAllConnections(),
  };
}
