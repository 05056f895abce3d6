// What passes between the daemon and a reader's process.

import type { Result } from "@skapi/protocol/result";
import type { DocumentFault } from "../fault.ts";
import type { TextScope } from "../formats/all-text.ts";
import type { DocumentKind } from "../kind.ts";
import type { DocumentView, PageSource, ViewWish } from "../view.ts";

export interface ReaderTasks {
  text: { asked: TextScope; answer: string };
  view: { asked: ViewWish; answer: DocumentView };
}

export type ReaderOrder =
  | {
      [Task in keyof ReaderTasks]: {
        task: Task;
        kind: DocumentKind;
        source: string | Uint8Array;
        asked: ReaderTasks[Task]["asked"];
      };
    }[keyof ReaderTasks]
  | { task: "page"; source: Uint8Array; asked: PageSource };

export interface ReaderAnswer {
  result: Result<ReaderTasks[keyof ReaderTasks]["answer"] | undefined, DocumentFault>;
  /** It holds so much memory that the next document would not have its share. */
  isSpent: boolean;
}
