// Decides which lines of a file are its tasks. The anchor says how, in a form that holds for later versions of the file.
import * as v from "valibot";
import { isSure, LABEL_KINDS } from "./labels.ts";
import { boxOf, errorOn, type ParsedLine, readLines } from "./lines.ts";
import { checkboxSpans, findListAnchor, listSpans, type Span } from "./list.ts";
import { boxesIn, isSectionDone, readHead, statusOf } from "./marks.ts";
import { holdsNoTasks, isAside, type Place, placeName, placesOf } from "./places.ts";
import { type Shape, sectionSpans } from "./sections.ts";

/** Every outermost checkbox, in no order but the file's. Stored runs have this anchor. */
const EVERY_BOX = "checkboxes";
const CHECKLIST = "checklist";
const SECTIONS = "sections ";

const shapeSchema = v.object({
  form: v.picklist(["heading", "paragraph", "item"]),
  kind: v.picklist(LABEL_KINDS),
  level: v.optional(v.number()),
});

export interface Reading {
  kind: "checkboxes" | "sections" | "list";
  /** Whether phases, `[P]` and dependencies count. */
  isOrdered: boolean;
  lines: readonly ParsedLine[];
  places: readonly Place[];
  spans: readonly Span[];
}

type Outline = Pick<Reading, "lines" | "places">;

export const HOW_TO_WRITE = 'Write each task as "- [ ] task", or each as a heading such as "## Task 1: title".';

let latest: (Outline & { text: string }) | undefined;

/** A file's first version is read twice in a row: for its anchor, and then by it. */
function outlineOf(text: string, shownAs: string): Outline {
  if (latest?.text === text) return latest;
  const lines = readLines(text, shownAs);
  latest = { text, lines, places: placesOf(lines) };
  return latest;
}

export function readBy(anchor: string, text: string, shownAs: string): Reading {
  const { lines, places } = outlineOf(text, shownAs);
  if (anchor.startsWith(SECTIONS)) {
    const spans = sectionSpans(lines, places, v.parse(shapeSchema, JSON.parse(anchor.slice(SECTIONS.length))));
    if (spans.length > 0) return { kind: "sections", isOrdered: true, lines, places, spans };
    throw errorOn(shownAs, 0, "has lost all its tasks. Put them back, and mark a task instead of deleting it.");
  }
  if (anchor !== EVERY_BOX && anchor !== CHECKLIST)
    return { kind: "list", isOrdered: false, lines, places, spans: listSpans(lines, anchor, shownAs) };
  const isOrdered = anchor === CHECKLIST;
  const spans = isOrdered ? taskBoxes({ lines, places }) : checkboxSpans(lines);
  if (spans.length > 0 || lines.some(boxOf)) return { kind: "checkboxes", isOrdered, lines, places, spans };
  throw errorOn(shownAs, 0, "has lost all its checkboxes. Put them back, and tick a task instead of deleting it.");
}

const headOf = ({ lines }: Span): ParsedLine => lines[0] as ParsedLine;
const isTaskBox = (line: ParsedLine, place: Place): boolean =>
  !holdsNoTasks(place) || readHead(line).label?.kind === "task";

const taskBoxes = ({ lines, places }: Outline): Span[] =>
  checkboxSpans(lines).filter((span) => isTaskBox(headOf(span), places[headOf(span).index] as Place));

export function findAnchor(text: string, shownAs: string): string {
  const outline = outlineOf(text, shownAs);
  const { lines, places } = outline;
  const boxes = taskBoxes(outline).map(headOf);
  const shape = findSureShape(outline, boxes);
  if (shape) return SECTIONS + JSON.stringify(shape);
  if (boxes.length > 0) return CHECKLIST;

  const list = findListAnchor(lines, places);
  const numbered = findNumberedShape(outline, list?.isNamed ?? false);
  if (numbered) return SECTIONS + JSON.stringify(numbered);
  const withBoxes = [...new Set(lines.filter(boxOf).map(({ index }) => places[index] as Place))];
  // A file whose only checklist is its criteria asks for those.
  if (withBoxes.length === 1 && !list?.isNamed) return EVERY_BOX;
  if (list && (list.isNamed || withBoxes.length === 0)) return list.anchor;
  const passed = withBoxes.length > 0 ? ` Its checkboxes are ${placeName(withBoxes[0] as Place)} and the like.` : "";
  throw errorOn(shownAs, 0, `has no task list.${passed} ${HOW_TO_WRITE}`);
}

/** The labelled headings, paragraphs or bullets that are the tasks, if those are likelier than the file's `boxes`. */
function findSureShape(outline: Outline, boxes: readonly ParsedLine[]): Shape | undefined {
  const { lines, places } = outline;
  const shapes = (["task", "code"] as const).flatMap((kind) =>
    (["heading", "paragraph", "item"] as const).map((form): Shape => ({ form, kind })),
  );
  return shapes.find((shape) => {
    const spans = sectionSpans(lines, places, shape);
    const unboxed = spans.map(headOf).filter((head) => !boxOf(head));
    if (unboxed.length < (shape.kind === "task" && shape.form !== "paragraph" ? 1 : 2)) return false;
    const owners = new Map(spans.flatMap((span) => span.lines.map((line) => [line, span] as const)));
    const isStep = (box: ParsedLine): boolean => {
      const [owner, { label }] = [owners.get(box), readHead(box)];
      const name = owner && readHead(headOf(owner)).label?.name;
      return name !== undefined && (label?.kind !== "task" || label.name.startsWith(name));
    };
    const others = boxes.filter((box) => !isStep(box));
    const labelled = others.filter((box) => isSure(readHead(box).label)).length;
    const rivals = others.filter(({ index }) => !isAside(places[index] as Place)).length;
    const steps = boxes.length - others.length;
    if (labelled > steps || (labelled > 0 && labelled >= spans.length && steps === 0)) return false;
    if (rivals > spans.length + steps) return false;
    if (boxes.length > 0 && steps === 0 && unboxed.every(({ index }) => isBackground(places[index] as Place, shape)))
      return false;
    return shape.form !== "item" || boxes.length > 0 || !isShorteningList(outline, spans);
  });
}

const isBackground = (place: Place, { form, kind }: Shape): boolean =>
  kind === "code" || isAside(form === "heading" ? (place.parent ?? place) : place);

/** One list of unmarked bullets gets shorter whatever they start with, unless they are numbered as spec-kit does it. */
function isShorteningList({ places }: Outline, spans: readonly Span[]): boolean {
  const heads = spans.map((span) => readHead(headOf(span)));
  if (heads.some(({ marks, label }) => marks.length > 0 || /^T\d{3}/.test(label?.name ?? ""))) return false;
  const lists = new Set(spans.map((span) => places[headOf(span).index] as Place));
  return lists.size === 1 || [...lists].every(isAside);
}

/** Any document may number its headings. They are tasks if they are marked as such, are steps, or are under "Tasks". */
function findNumberedShape({ lines, places }: Outline, hasNamedList: boolean): Shape | undefined {
  const shapes = (["step", "number"] as const).flatMap((kind) =>
    [4, 3, 2, 1].map((level): Shape => ({ form: "heading", kind, level })),
  );
  return shapes.find((shape) => {
    const spans = sectionSpans(lines, places, shape);
    const placeOf = (span: Span): Place => places[headOf(span).index] as Place;
    const isMarked = (span: Span): boolean =>
      isSectionDone(span.lines) || statusOf(span.lines) !== undefined || boxesIn(span.lines).length > 0;
    if (spans.length < 2) return false;
    if (spans.some(isMarked)) return spans.every((span) => isMarked(span) || !isAside(placeOf(span)));
    return spans.every((span) => placeOf(span).parent?.topic === "work") || (shape.kind === "step" && !hasNamedList);
  });
}
