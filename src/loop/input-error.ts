/** Bad flags, layout or input, or a missing program. The message names the cause and the fix. */
export class InputError extends Error {}

export const INPUT_ERROR_EXIT_CODE = 64;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The `errno` name of a system error, such as ENOENT. */
export const codeOf = (error: unknown): string | undefined => (error as { code?: string } | undefined)?.code;

export const isFullDisk = (error: unknown): boolean => ["ENOSPC", "EDQUOT", "EFBIG"].includes(codeOf(error) ?? "");
