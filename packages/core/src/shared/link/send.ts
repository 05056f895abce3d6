import type { Outgoing } from "@skapi/protocol/bridge-api";
import { type Envelope, formatLine, type Header } from "@skapi/protocol/wire/envelope";
import { toLines } from "@skapi/protocol/wire/parts";
import type { BridgeLink } from "./bridge-link.ts";
import { LARGE_BODY_LENGTH } from "./large-bodies.ts";

export interface Sending {
  expiresAt: number;
  resend: boolean;
  /** Makes the body again from the store, so that a large one need not be held while it waits. */
  rebuild?: (() => string) | undefined;
  /** Called later, and only if the body was left to wait. */
  onLeft?: (() => void) | undefined;
}

/** What a large body waits under. A peer may give a request the id of one of ours. */
export function waitingKey({ id, type }: Pick<Header, "id" | "type">): string {
  return `${id} ${type}`;
}

function linesOf(link: BridgeLink, to: string, envelope: Envelope, sending: Sending): Outgoing[] {
  const { id, type, code = "", pause = "", followUp, deadline } = envelope.header;
  const { expiresAt, resend } = sending;
  const header = {
    ...envelope.header,
    ...(deadline !== undefined && { deadline: deadline + link.clockOffsetMs }),
  };
  const dated = { header, body: envelope.body };
  // An owner joins the parts of requests and replies alone, and a `ran` always fits in a message.
  return (type === "ran" ? [formatLine(dated)] : toLines(dated)).map((text, index) => {
    const key = `${id} ${followUp ? "follow-up" : type} ${code}${pause} ${index}`;
    return { to, text, key, expiresAt, resend };
  });
}

/** Apart from `sendEnvelope`, whose closures would keep the body alive. */
function fromStore(link: BridgeLink, to: string, header: Header, sending: Sending) {
  const { expiresAt, onLeft, rebuild } = sending;
  const lines = (): Outgoing[] => {
    const body = rebuild?.() ?? "";
    return body === "" ? [] : linesOf(link, to, { header, body }, sending);
  };
  return { expiresAt, onLeft, lines };
}

export function sendEnvelope(
  link: BridgeLink,
  to: string,
  envelope: Envelope,
  sending: Sending,
): void {
  const { header, body } = envelope;
  const lines = (): Outgoing[] => linesOf(link, to, envelope, sending);
  if (body.length > LARGE_BODY_LENGTH && sending.rebuild !== undefined)
    link.large.add(to, waitingKey(header), fromStore(link, to, header, sending), lines);
  else for (const line of lines()) link.send(line);
}
