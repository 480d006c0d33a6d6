import * as v from "valibot";
import type { Call } from "../permissions/rules.ts";
import { text } from "../protocol/schemas.ts";
import type { Transcript } from "../protocol/transcript.ts";
import type { ToolReport } from "./updates.ts";

/** All that has been said of one tool call. */
export interface ToolCall {
  kind: string;
  /** Its first title, which some agents make the tool's name. */
  name: string;
  title: string;
  input: Record<string, unknown>;
  paths: string[];
  output: string;
  meta: Record<string, unknown>;
}

const TOOL_BY_KIND: Record<string, string> = {
  execute: "Bash",
  edit: "Edit",
  delete: "Edit",
  move: "Edit",
  read: "Read",
  search: "Search",
  fetch: "WebFetch",
  think: "Agent",
};

export function callOf({ kind, name, title, input, paths }: ToolCall): Call {
  const tool = TOOL_BY_KIND[kind];
  if (!tool)
    return { tool: name || "Tool", summary: Object.keys(input).length > 0 ? JSON.stringify(input) : title, paths };
  const subject =
    tool === "Bash" ? v.parse(text, input.command) : tool === "Edit" || tool === "Read" ? paths.join(", ") : "";
  return { tool, summary: subject || v.parse(text, input.url) || title, paths };
}

/** Puts each tool call together from its reports, and shows it once it is whole. */
export class ToolCalls {
  readonly #transcript: Transcript;
  readonly #callOf: (tool: ToolCall) => Call;
  readonly #running = new Map<string, ToolCall>();
  readonly #shown = new Set<string>();

  constructor(transcript: Transcript, nameCall: (tool: ToolCall) => Call) {
    this.#transcript = transcript;
    this.#callOf = nameCall;
  }

  report(report: ToolReport, subagent: boolean): void {
    const { toolCallId: id, status } = report;
    const tool = this.#merge(report);
    if (status !== "pending" && status !== "") this.#show(id, tool, subagent);
    if (status !== "completed" && status !== "failed") return;
    this.#running.delete(id);
    this.#shown.delete(id);
    this.#transcript.result(tool.output, status === "failed", subagent);
  }

  /** The call that a request for permission is about. */
  asked(report: ToolReport, subagent: boolean): ToolCall {
    const tool = this.#merge(report);
    this.#show(report.toolCallId, tool, subagent);
    return tool;
  }

  #merge({ toolCallId, kind, title, rawInput, locations, content, _meta }: ToolReport): ToolCall {
    const known = this.#running.get(toolCallId);
    const paths = [...locations, ...content].flatMap(({ path }) => path || []);
    const tool = {
      kind: kind && kind !== "other" ? kind : (known?.kind ?? kind),
      name: known?.name ?? title,
      title: title || (known?.title ?? ""),
      input: { ...known?.input, ...rawInput },
      paths: [...new Set([...(known?.paths ?? []), ...paths])],
      output: content.flatMap((part) => part.content.text || []).join("\n"),
      meta: { ...known?.meta, ..._meta },
    };
    this.#running.set(toolCallId, tool);
    return tool;
  }

  #show(id: string, tool: ToolCall, subagent: boolean): void {
    if (this.#shown.has(id)) return;
    this.#shown.add(id);
    const call = this.#callOf(tool);
    this.#transcript.tool(call.tool, call.summary, tool.input, subagent);
  }
}
