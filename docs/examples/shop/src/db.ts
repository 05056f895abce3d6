export declare const db: { query(sql: string, values?: unknown[]): Promise<{ id: string }[]> };
