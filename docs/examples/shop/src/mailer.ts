export declare const mailer: { send(to: string, text: string): Promise<void> };
