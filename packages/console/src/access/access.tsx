import type { Status } from "@skapi/protocol/control/records";
import type { PeerDetail } from "@skapi/protocol/control/trust";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { control } from "../control.ts";
import { InviteButton } from "../engagements/invite-form.tsx";
import { useQuery } from "../query.ts";
import { Empty, WhenLoaded, Section } from "../ui/parts.tsx";
import { Grid } from "./grid.tsx";

const PEERS_PER_PAGE = 20;

interface Page {
  peers: PeerDetail[];
  first: number;
  matches: number;
}

function matching<Item extends { name: string }>(items: Item[], search: string): Item[] {
  const wanted = search.trim().toLowerCase();
  return items
    .filter(({ name }) => name.toLowerCase().includes(wanted))
    .toSorted((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
}

function Pager({ page, goTo }: { page: Page; goTo: (first: number) => void }): VNode | null {
  const { first, matches } = page;
  if (matches <= PEERS_PER_PAGE) return null;
  const end = first + page.peers.length;
  return (
    <div class="row pager">
      <span class="muted">{`Clients ${first + 1} to ${end} of ${matches}`}</span>
      <button type="button" disabled={first === 0} onClick={() => goTo(first - PEERS_PER_PAGE)}>
        Previous
      </button>
      <button type="button" disabled={end === matches} onClick={() => goTo(end)}>
        Next
      </button>
    </div>
  );
}

function Search({ label, onInput }: { label: string; onInput: (text: string) => void }): VNode {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      onInput={(event) => onInput(event.currentTarget.value)}
    />
  );
}

export function AccessPage({ status }: { status: Status }): VNode {
  const [{ search, from }, setPlace] = useState({ search: "", from: 0 });
  const [skillSearch, setSkillSearch] = useState("");
  const query = useQuery(
    (signal) => control("trust/grid", { search, first: from, count: PEERS_PER_PAGE }, signal),
    `${from}/${search}`,
  );
  const prices = useQuery((signal) => control("prices/list", {}, signal)).data?.prices;
  const skills = matching(status.skills, skillSearch);
  const tools = (
    <>
      <Search label="Find a client" onInput={(text) => setPlace({ search: text, from: 0 })} />
      <Search label="Find a skill" onInput={setSkillSearch} />
      <InviteButton />
    </>
  );
  return (
    <Section title="Who can use what" tools={tools}>
      <WhenLoaded query={query}>
        {(page) => (
          <>
            {page.matches + skills.length > 0 && (
              <Grid peers={page.peers} skills={skills} prices={prices} />
            )}
            {status.skills.length > 0 && skills.length === 0 && (
              <Empty title="No skill has that name">Try fewer letters.</Empty>
            )}
            {page.matches === 0 && search !== "" && (
              <Empty title="No client has that name">Try fewer letters.</Empty>
            )}
            {page.matches === 0 && search === "" && (
              <Empty title="No clients yet">
                Each client that you invite shows here, with the skills that it may use.
              </Empty>
            )}
            <Pager page={page} goTo={(first) => setPlace({ search, from: first })} />
          </>
        )}
      </WhenLoaded>
    </Section>
  );
}
