import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";

/** The first rows of a long list, and a button that shows more. */
export function useMore<Row>(rows: readonly Row[], first: number): [Row[], VNode | false] {
  const [limit, setLimit] = useState(first);
  const more = rows.length > limit && (
    <button type="button" class="more" onClick={() => setLimit(limit * 4)}>
      Show more ({rows.length - limit} left)
    </button>
  );
  return [rows.slice(0, limit), more];
}

export function Table<Row>(props: {
  label: string;
  rows: readonly Row[];
  columns: Record<string, (row: Row) => ComponentChildren>;
  /** A stable name for a row that holds state, in a list that changes. */
  keyOf?: (row: Row) => string | number;
  /** Aligns all columns but the first to the right. */
  figures?: boolean;
  /** What stands in its place while there is no row. */
  empty?: VNode;
}): VNode {
  const [rows, more] = useMore(props.rows, 50);
  const columns = Object.entries(props.columns);
  if (props.empty && rows.length === 0) return props.empty;
  return (
    <>
      <div class="panel scroll" tabIndex={0} role="group" aria-label={props.label}>
        <table class={props.figures ? "list figures" : "list"}>
          <thead>
            <tr>
              {columns.map(([heading]) => (
                <th key={heading}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={props.keyOf?.(row) ?? index}>
                {columns.map(([heading, cell]) => (
                  <td key={heading} data-label={heading}>
                    {cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {more}
    </>
  );
}
