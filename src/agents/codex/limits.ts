import { formatDuration } from "../../loop/format.ts";
import type { LimitClass, UsageWindow } from "../../loop/limit.ts";
import { classOfStatus, type Fault } from "../protocol/outcome.ts";
import { anyObject, count, object, optional, text } from "../protocol/shape.ts";

const CLASS_BY_CODE: Record<string, LimitClass> = {
  usageLimitExceeded: "quota",
  apiKeySpendLimitExceeded: "billing",
  projectSpendLimitExceeded: "billing",
  organizationSpendLimitExceeded: "billing",
  rateLimitExceeded: "transient",
  flexUnavailable: "transient",
  serverOverloaded: "transient",
  policyCapacityUnavailable: "transient",
  internalServerError: "transient",
  modelNotFound: "setup",
  unauthorized: "auth",
};

const errorOf = object({ message: text, additionalDetails: text, codexErrorInfo: (value) => value });
const statusOf = object({ httpStatusCode: count });
const windowOf = optional(object({ usedPercent: count, windowDurationMins: count, resetsAt: count }));
const snapshotOf = object({ primary: windowOf, secondary: windowOf });

/** `windows` give a spent quota its reset to the second, where the message has only the minute. */
export function faultOf(error: unknown, windows: readonly UsageWindow[]): Fault {
  const { message, additionalDetails, codexErrorInfo: info } = errorOf(error);
  // An error that names an HTTP exchange and no status is a failure of the network.
  const [exchange] = Object.values(anyObject(info));
  const status = statusOf(exchange).httpStatusCode;
  const ofExchange =
    status === undefined && "httpStatusCode" in anyObject(exchange) ? "transient" : classOfStatus(status);
  const stated = message.startsWith("Missing environment variable")
    ? "auth"
    : (CLASS_BY_CODE[text(info)] ?? ofExchange);
  const resets = windows.flatMap(({ percent, resetsAtMs }) => (percent >= 100 && resetsAtMs ? [resetsAtMs] : []));
  return {
    message: additionalDetails || message,
    stated,
    resetsAtMs: stated === "quota" && resets.length > 0 ? Math.max(...resets) : undefined,
  };
}

export const windowsOf = (snapshot: unknown): UsageWindow[] =>
  Object.values(snapshotOf(snapshot)).flatMap((window) => {
    if (window?.usedPercent === undefined) return [];
    const { usedPercent, windowDurationMins: minutes = 0, resetsAt } = window;
    const name = minutes >= 1440 ? `${Math.round(minutes / 1440)}d` : formatDuration(minutes * 60_000);
    return { name, percent: usedPercent, resetsAtMs: resetsAt ? resetsAt * 1000 : null };
  });
