import { createContext, type ComponentChildren, type VNode } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Parent, Text } from "./parts.tsx";

interface Dialogs {
  /** Replaces the dialog that is open, if any. */
  open: (title: string, body: ComponentChildren) => void;
  /** Closes it, and says what was done. */
  finish: (message: string, form: Element) => void;
}

const TOAST_MS = 8000;
const Context = createContext<Dialogs>({ open() {}, finish() {} });

export function useDialogs(): Dialogs {
  return useContext(Context);
}

/** One native modal: the browser traps the focus, closes it on Escape and gives the focus back. */
export function DialogHost({ children, notice }: Parent & { notice: ComponentChildren }): VNode {
  const element = useRef<HTMLDialogElement>(null);
  const opener = useRef<Element>(null);
  /** The heading above the button that was last used. */
  const place = useRef<HTMLElement>(null);
  const [content, setContent] = useState<{ title: string; body: ComponentChildren }>();
  const [toast, setToast] = useState<{ message: string }>();
  const [dialogs] = useState<Dialogs>({
    open(title, body) {
      if (!element.current?.open) opener.current = document.activeElement;
      setContent({ title, body });
    },
    finish(message, form) {
      const from = element.current?.open ? opener.current : form;
      place.current = from?.closest("section")?.querySelector("h2") ?? null;
      setContent(undefined);
      setToast({ message });
    },
  });

  useLayoutEffect(() => {
    if (content === undefined) return element.current?.close();
    element.current?.showModal();
    element.current?.querySelector("h2")?.focus();
  }, [content]);

  // What was dealt with leaves the page at a later poll, and would take the focus with it.
  useEffect(() => {
    const observer = new MutationObserver(() => {
      if (document.activeElement !== document.body) return;
      const heading = element.current?.open ? element.current.querySelector("h2") : place.current;
      heading?.focus({ preventScroll: true });
    });
    observer.observe(document.body, { childList: true, subtree: true });
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    const timer = setTimeout(() => setToast(undefined), TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);

  return (
    <Context.Provider value={dialogs}>
      {children}
      <dialog
        ref={element}
        aria-labelledby="dialog-title"
        // The event comes late, and another dialog may have opened by then.
        onClose={({ currentTarget }) => currentTarget.open || setContent(undefined)}
      >
        {content && (
          <div key={content.title} class="stack">
            <div class="section-head">
              <h2 id="dialog-title" tabIndex={-1}>
                <Text of={content.title} />
              </h2>
              <button type="button" onClick={() => setContent(undefined)}>
                Close
              </button>
            </div>
            {notice}
            {content.body}
          </div>
        )}
      </dialog>
      <div role="status" class="toast">
        {toast && <Text of={toast.message} />}
      </div>
    </Context.Provider>
  );
}

export function DialogButton(
  props: Parent & { title: string; body: ComponentChildren; primary?: boolean },
): VNode {
  const { open } = useDialogs();
  return (
    <button
      type="button"
      class={props.primary ? "primary" : undefined}
      aria-haspopup="dialog"
      onClick={() => open(props.title, props.body)}
    >
      {props.children}
    </button>
  );
}
