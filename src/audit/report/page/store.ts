import { type Detail, detailId, type Overview, type ReportLoop } from "../data.ts";

async function unpack<Value>(id: string): Promise<Value | null> {
  const base64 = document.getElementById(id)?.textContent;
  if (!base64) return null;
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

export const readOverview = (): Promise<Overview | null> => unpack<Overview>("overview");

export const readDetail = ({ loops }: Overview, loop: ReportLoop, iteration: number): Promise<Detail | null> =>
  unpack<Detail>(detailId(loops.indexOf(loop), iteration));
