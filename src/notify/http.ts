import { codeOf } from "../loop/input-error.ts";
import type { Delivery } from "./channel.ts";

export function urlProblem(address: string, example: string): string | null {
  const url = URL.canParse(address) ? new URL(address) : null;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    return `${address === "" ? "the URL is missing" : "that is no http or https URL"}. Write ${example}.`;
  }
  try {
    decodeURIComponent(`${url.username}:${url.password}`);
    return null;
  } catch {
    return 'the user name or password in the URL has a stray "%". Write it as "%25".';
  }
}

export const hostOf = (address: string): string => (URL.canParse(address) ? new URL(address).host : "");

/**
 * Credentials in the URL are sent as basic authentication, and redirects are not followed.
 * This is not `fetch`, which refuses such URLs, and whose pending connections outlive an abort.
 */
export async function postJson(url: URL, body: unknown, signal: AbortSignal): Promise<Delivery> {
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const headers = { "content-type": "application/json", "user-agent": "onloop" };
  return new Promise((resolve) => {
    request(url, { method: "POST", headers, agent: false, signal }, (response) => {
      resolve(judge(response.statusCode ?? 0, response.headers["retry-after"]));
      response.destroy();
    })
      .on("error", (error) => {
        resolve({ kind: "unavailable", reason: codeOf(error) ?? "network error", retryAfterMs: null });
      })
      .end(JSON.stringify(body));
  });
}

function judge(status: number, retryAfter = ""): Delivery {
  const reason = `HTTP ${status}`;
  if (status === 429 || status >= 500) {
    return { kind: "unavailable", reason, retryAfterMs: /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : null };
  }
  if (status >= 400) return { kind: "refused", reason };
  if (status >= 300) return { kind: "refused", reason: `${reason}; redirects are not followed, so give the final URL` };
  return { kind: "delivered" };
}
