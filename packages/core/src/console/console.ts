import type { Home } from "@skapi/host/home/home";
import { type CONSOLE_ROUTES, LOGIN_ROUTES } from "@skapi/protocol/control/console";
import { SkapiError } from "@skapi/protocol/errors";
import type { Handlers } from "@skapi/protocol/route";
import { HOUR, MINUTE } from "@skapi/protocol/units";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { iso } from "../shared/iso.ts";
import { loadPage, PAGE_FILES, PAGE_HEADERS } from "./page.ts";
import { Passes } from "./passes.ts";

const LINK_MS = 10 * MINUTE;
const IDLE_LOGIN_MS = 12 * HOUR;
const LOGIN_PATH = "/session";

export interface OwnerConsole {
  handlers: Handlers<typeof CONSOLE_ROUTES>;
  /** Whether a request that lacks the control API's token is the console's. */
  admits: (request: FastifyRequest) => boolean;
  /** Adds the page to the control API's server, before that listens. */
  mount(app: FastifyInstance): void;
}

/**
 * A link has a code in its fragment, which the page trades once for a login's bearer token. A
 * cookie would not do: browsers send those to every port of 127.0.0.1.
 */
export function ownerConsole(home: Home): OwnerConsole {
  const links = new Passes(LINK_MS);
  const logins = new Passes(IDLE_LOGIN_MS);
  let server: FastifyInstance | undefined;
  let page = new Map<string, Buffer>();
  let loading: Promise<typeof page> | undefined;

  return {
    handlers: {
      async "console/link"() {
        page = await (loading ??= loadPage(home).finally(() => (loading = undefined)));
        const { secret, end } = links.issue(Date.now());
        return { url: `${server?.listeningOrigin}/#code=${secret}`, expiresAt: iso(end) };
      },
    },

    admits({ headers: { origin, host, authorization = "" }, routeOptions: { url = "" }, params }) {
      if (origin !== undefined && origin !== `http://${host}`) return false;
      if (page.has(url)) return true;
      const secret = authorization.slice("Bearer ".length);
      if (url === LOGIN_PATH) return links.spend(secret, Date.now());
      const name = (params as Record<string, string>)["*"];
      return LOGIN_ROUTES.some((open) => open === name) && logins.renew(secret, Date.now());
    },

    mount(app) {
      server = app;
      app.post(LOGIN_PATH, () => ({ token: logins.issue(Date.now()).secret }));
      for (const { path, type } of PAGE_FILES) {
        app.get(path, (_, reply) => {
          if (!page.has(path)) throw new SkapiError("NOT_FOUND", "First run: skapi console");
          return reply.headers(PAGE_HEADERS).type(type).send(page.get(path));
        });
      }
    },
  };
}
