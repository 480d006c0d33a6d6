import { rmSync } from "node:fs";

/**
 * Removes a socket, a draft, a cache or a record that onloop itself has made. Whatever a person or an agent may have
 * made goes through `git/destroy.ts`, which saves it first.
 */
export const deleteOwn = (path: string | Buffer): void => rmSync(path, { recursive: true, force: true });
