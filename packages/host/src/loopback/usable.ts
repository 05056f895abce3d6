import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { SkapiError } from "@skapi/protocol/errors";
import { errnoOf } from "../files.ts";

/** A daemon's processes reach each other by loopback. Without it they would wait for a minute. */
export async function checkLoopback(): Promise<void> {
  const server = createServer((socket) => socket.destroy());
  try {
    await once(server.listen(0, "127.0.0.1"), "listening");
    const socket = connect((server.address() as AddressInfo).port, "127.0.0.1");
    await once(socket, "connect").finally(() => socket.destroy());
  } catch (cause) {
    throw new SkapiError(
      "DAEMON_DOWN",
      `skapi cannot start here, since it may not use 127.0.0.1 (${errnoOf(cause)}). In a sandbox, run the command outside it.`,
      { cause },
    );
  } finally {
    server.close();
  }
}
