import { type ErrorInfo, errorInfo } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";
import { useEffect, useState } from "preact/hooks";

/** A daemon that hangs keeps its connections open, so only a time limit finds it out. */
const PATIENCE_MS = 5 * SECOND;

const changes = new EventTarget();

/** Makes every query on the page ask again now. */
export function refresh(): void {
  changes.dispatchEvent(new Event("change"));
}

document.addEventListener("visibilitychange", refresh);

export interface Query<Data> {
  /** The latest answer. It stays while a later request fails. */
  data?: Data | undefined;
  error?: ErrorInfo | undefined;
  /** How many requests in a row have failed. */
  failures?: number;
}

/** Keeps an answer fresh while the page is visible. It starts again whenever `key` changes. */
export function useQuery<Data>(
  load: (signal: AbortSignal) => Promise<Data>,
  key = "",
  everyMs = 3 * SECOND,
): Query<Data> {
  const [query, setQuery] = useState<Query<Data>>({});
  useEffect(() => {
    let request = new AbortController();
    let timer: number | undefined;

    function stop(): void {
      request.abort();
      clearTimeout(timer);
    }

    async function ask(): Promise<void> {
      stop();
      const { signal } = (request = new AbortController());
      const news = await load(AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)])).then(
        (data) => ({ data, error: undefined }),
        (error: unknown) => ({ error: errorInfo(error) }),
      );
      if (signal.aborted) return;
      setQuery((old) => ({ ...old, ...news, failures: news.error ? (old.failures ?? 0) + 1 : 0 }));
      const final = document.hidden || news.error?.code === "UNAUTHORIZED";
      if (!final) timer = window.setTimeout(start, everyMs);
    }

    const start = (): void => void ask();
    start();
    changes.addEventListener("change", start);
    return () => {
      stop();
      changes.removeEventListener("change", start);
    };
  }, [key]);
  return query;
}
