import { errorInfo } from "@skapi/protocol/errors";
import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { Query } from "../query.ts";
import { WhenLoaded } from "./parts.tsx";

const Context = createContext<(() => void) | undefined>(undefined);

/** Reads once, and again only when the owner asks, so a form never changes under their hands. */
export function Snapshot<Data>(props: {
  load: () => Promise<Data>;
  children: (data: Data) => ComponentChildren;
}): VNode {
  const [query, setQuery] = useState<Query<Data>>({});
  function read(): void {
    setQuery({});
    props.load().then(
      (data) => setQuery({ data }),
      (error: unknown) => setQuery({ error: errorInfo(error) }),
    );
  }
  useEffect(read, []);
  return (
    <Context.Provider value={read}>
      <WhenLoaded query={query}>{props.children}</WhenLoaded>
      {query.error && <LookAgain />}
    </Context.Provider>
  );
}

/** Reads the snapshot around it again, if there is one. */
export function LookAgain(): VNode | null {
  const read = useContext(Context);
  if (read === undefined) return null;
  return (
    <div>
      <button type="button" onClick={read}>
        Show what it is now
      </button>
    </div>
  );
}
