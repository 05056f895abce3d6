import { costText, earnedText } from "@skapi/client/words/costs";
import type { Status } from "@skapi/protocol/control/records";
import { SECOND } from "@skapi/protocol/units";
import type { VNode } from "preact";
import { control } from "./control.ts";
import { InviteButton } from "./engagements/invite-form.tsx";
import { PriceButton } from "./money/price-form.tsx";
import { useQuery } from "./query.ts";
import { Command, type Parent, Section } from "./ui/parts.tsx";

const FIRST_SALE = ["Serve a skill", "Invite a client", "Get a job"];

function NextStep({ at, children }: Parent & { at: number }): VNode {
  return (
    <Section title={`Next step: ${FIRST_SALE[at]?.toLowerCase()}`}>
      <div class="panel card next">
        <ol class="row" aria-label="Your first sale">
          {FIRST_SALE.map((step, place) => (
            <li
              key={step}
              class={`badge ${place < at ? "good" : "plain"}`}
              aria-current={place === at ? "step" : undefined}
            >
              {place < at ? "✓" : `${place + 1}.`} {step}
            </li>
          ))}
        </ol>
        {children}
      </div>
    </Section>
  );
}

function FirstSale({ status, hasClient }: { status: Status; hasClient: boolean }): VNode {
  const skill = status.skills.find(({ state }) => state === "served")?.name;
  if (skill === undefined) {
    return (
      <NextStep at={0}>
        <p>
          A skill is a folder with a SKILL.md. Your clients give it jobs and get back changes to
          their files, and the skill stays on this machine.
        </p>
        <p>
          {status.skills.length > 0 ? (
            "None of yours is served yet. Choose its name below to see why."
          ) : (
            <>
              Write one with <Command>skapi skill new my-skill</Command> and serve it with{" "}
              <Command>skapi serve my-skill</Command>
            </>
          )}
        </p>
      </NextStep>
    );
  }
  const relay = status.networks.every(({ network }) => network === "local") && (
    <p class="muted">
      So far only this machine can reach you. A client elsewhere needs a relay, which carries the
      encrypted messages. See <Command>skapi network --help</Command>
    </p>
  );
  return hasClient ? (
    <NextStep at={2}>
      <p>
        Your client uses the invite, accepts your price and sends a job, which will show under{" "}
        <a href="#activity">Jobs</a>:
      </p>
      <Command>{"skapi connect <invite> --as owner"}</Command>
      <Command>skapi discover owner --accept</Command>
      <Command>{`skapi call owner ${skill} request="…"`}</Command>
      {relay}
    </NextStep>
  ) : (
    <NextStep at={1}>
      <p>
        A job is free until you set a price. Then make an invite, and send its text to your client.
      </p>
      {relay}
      <div class="row buttons">
        <PriceButton skill={skill} peer={null}>
          Set a price…
        </PriceButton>
        <InviteButton label="Invite a client…" />
      </div>
    </NextStep>
  );
}

/** The next step until there has been a job, and from then on the figures of the month. */
export function OverviewTop({ status }: { status: Status }): VNode | null {
  const { data } = useQuery(
    async (signal) => {
      const { usage } = await control("usage", { by: ["day"] }, signal);
      const hasClient =
        usage.length > 0 || (await control("trust/grid", { count: 1 }, signal)).matches > 0;
      return { usage, hasClient };
    },
    `${status.peers}/${status.running.length}`,
    10 * SECOND,
  );
  if (data === undefined) return null;
  if (data.usage.length === 0) return <FirstSale status={status} hasClient={data.hasClient} />;
  const month = data.usage.filter(({ day }) => day?.startsWith(new Date().toJSON().slice(0, 7)));
  const figures = [
    ["Jobs running", status.running.length, "#activity"],
    ["Earned this month", earnedText(month) || "Nothing", "#money"],
    ["Model cost this month", costText(month), "#money"],
  ] as const;
  return (
    <ul class="summary" aria-label="Summary">
      {figures.map(([label, figure, view]) => (
        <li key={label}>
          <a class="panel card" href={view}>
            <span class="muted">{label}</span> <strong>{figure}</strong>
          </a>
        </li>
      ))}
    </ul>
  );
}
