import type { Charge } from "@skapi/protocol/wire/charges";
import type { CommandAnswer } from "@skapi/protocol/wire/commands";
import type { Listed } from "@skapi/protocol/wire/files";
import type { Offer } from "@skapi/workspace/offer";
import type { SendableBody } from "./sendable.ts";

/** What a run waits for its caller's machine to answer. The guard has passed it and its files. */
export interface OpenCommand {
  /** The same after a restart, so that a caller that has run it only answers again. */
  pause: string;
  words: readonly string[];
  body: SendableBody<"guard">;
  changes: Listed;
  offer: Promise<Offer>;
  /** Its call's, if it carries work. */
  charge: Charge | undefined;
  answered: PromiseWithResolvers<CommandAnswer>;
}
