// Draws a terminal screen as an SVG:  tmux capture-pane -e -p | node scripts/screenshot.mjs [COLUMNS] > screen.svg
import { realpathSync } from "node:fs";
import { text as readText } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import xterm from "@xterm/headless";
import stringWidth from "string-width";

const CELL = { width: 9, height: 20, baseline: 15 };
const MARGIN = 16;
const FONT = `font-family="'JetBrains Mono','DejaVu Sans Mono',Menlo,Consolas,monospace" font-size="15"`;

const THEMES = {
  dark: {
    background: "#14161c",
    foreground: "#d8dce5",
    ansi: "#22252e #e06c75 #8cc67c #e5c07b #61afef #c678dd #56b6c2 #c5cad3 #6b7280 #f08a92 #a5d997 #f0d197 #86c3f5 #d79be8 #7fcdd6 #ffffff",
  },
  light: {
    background: "#ffffff",
    foreground: "#24292f",
    ansi: "#24292f #cf222e #116329 #9a6700 #0969da #8250df #1b7c83 #6e7781 #57606a #a40e26 #1a7f37 #7d4e00 #218bff #a475f9 #3192aa #8c959f",
  },
};

/** The stroke widths of a character's arms: left, right, up, down. A font's own would leave gaps between rows. */
const ARMS = {
  "─": "1100",
  "━": "3300",
  "│": "0011",
  "┃": "0033",
  "┌": "0101",
  "┐": "1001",
  "└": "0110",
  "┘": "1010",
  "╭": "0101",
  "╮": "1001",
  "╰": "0110",
  "╯": "1010",
  "├": "0111",
  "┤": "1011",
  "┬": "1101",
  "┴": "1110",
  "┼": "1111",
};
/** From one eighth of a cell wide to a whole one. */
const BLOCKS = "▏▎▍▌▋▊▉█";

/** The SVG of a screen, given as `tmux capture-pane -e -p` prints it. It is as wide as its longest row by default. */
export async function screenshot(capture, { columns, theme = "dark" } = {}) {
  const lines = capture.replace(/\n$/, "").split("\n");
  const cols = columns ?? Math.max(2, ...lines.map((line) => stringWidth(line)));
  const terminal = new xterm.Terminal({ cols, rows: lines.length, allowProposedApi: true, logLevel: "off" });
  // tmux shifts to the alternate character set for lines, and leaves it to the reader to know which set that is.
  await new Promise((resolve) => terminal.write(`\x1b[?7l\x1b)0${lines.join("\r\n")}`, resolve));
  const colours = THEMES[theme];
  const rows = lines.map((_, row) => drawRow(cellsOf(terminal.buffer.active.getLine(row), colours), row * CELL.height));
  const [width, height] = [cols * CELL.width + 2 * MARGIN, lines.length * CELL.height + 2 * MARGIN];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    "<style>text{white-space:pre;font-variant-ligatures:none}g rect{shape-rendering:crispEdges}</style>",
    `<rect width="${width}" height="${height}" rx="10" fill="${colours.background}"/>`,
    `<g transform="translate(${MARGIN} ${MARGIN})" ${FONT}>`,
    ...rows.filter(Boolean),
    "</g></svg>\n",
  ].join("\n");
}

function cellsOf(line, theme) {
  return Array.from({ length: line.length }, (_, column) => {
    const cell = line.getCell(column);
    const fg = cell.isFgDefault() ? theme.foreground : colourOf(cell.getFgColor(), cell.isFgRGB(), theme);
    const bg = cell.isBgDefault() ? null : colourOf(cell.getBgColor(), cell.isBgRGB(), theme);
    const ink = [
      `fill="${cell.isInverse() ? (bg ?? theme.background) : fg}"`,
      cell.isBold() && 'font-weight="bold"',
      cell.isItalic() && 'font-style="italic"',
      cell.isUnderline() && 'text-decoration="underline"',
      cell.isDim() && 'opacity=".6"',
    ];
    const text = cell.getChars() || " ";
    return { x: column * CELL.width, text, ink: ink.filter(Boolean).join(" "), paper: cell.isInverse() ? fg : bg };
  });
}

function colourOf(number, isRgb, theme) {
  if (isRgb) return `#${number.toString(16).padStart(6, "0")}`;
  if (number < 16) return theme.ansi.split(" ")[number];
  if (number >= 232) return colourOf((8 + (number - 232) * 10) * 0x010101, true);
  const levels = [36, 6, 1].map((unit) => Math.floor((number - 16) / unit) % 6);
  const [red, green, blue] = levels.map((level) => level && 55 + level * 40);
  return colourOf((red << 16) | (green << 8) | blue, true);
}

function runsOf(cells, continues) {
  const runs = [];
  for (const cell of cells) {
    if (runs.length > 0 && continues(runs.at(-1)[0], cell)) runs.at(-1).push(cell);
    else runs.push([cell]);
  }
  return runs;
}

const rect = (x, y, width, height, ink) => `<rect x="${x}" y="${y}" width="${width}" height="${height}" ${ink}/>`;
const isAscii = ({ text }) => /^[ -~]$/.test(text);

function drawRow(cells, y) {
  const papers = runsOf(cells, (a, b) => a.paper === b.paper)
    .filter(([{ paper }]) => paper)
    .map((run) => rect(run[0].x, y, run.length * CELL.width, CELL.height, `fill="${run[0].paper}"`));
  // Any other character may come from another font, so it is placed by itself.
  const joins = (a, b) =>
    a.ink === b.ink && ((isAscii(a) && isAscii(b)) || (a.text === b.text && "─━".includes(a.text)));
  return [...papers, ...runsOf(cells, joins).map((run) => drawRun(run, y))].join("");
}

function drawRun(run, y) {
  const [{ x, text, ink }] = run;
  if (ARMS[text]) return drawArms([...ARMS[text]].map(Number), x, y, run.length * CELL.width, ink);
  if (BLOCKS.includes(text)) return rect(x, y, (CELL.width * (BLOCKS.indexOf(text) + 1)) / 8, CELL.height, ink);
  const whole = run.map((cell) => cell.text).join("");
  const words = whole.trim();
  if (words === "") return "";
  const length = words.length > 1 && isAscii(run[0]) ? ` textLength="${words.length * CELL.width}"` : "";
  const escaped = words.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<text x="${x + whole.indexOf(words) * CELL.width}" y="${y + CELL.baseline}"${length} ${ink}>${escaped}</text>`;
}

function drawArms([left, right, up, down], x, y, width, ink) {
  const [midX, midY] = [Math.floor(CELL.width / 2), CELL.height / 2];
  const [across, along] = [left || right, up || down];
  const [fromX, toX] = [left ? 0 : midX, right ? width : midX + 1];
  const [fromY, toY] = [up ? 0 : midY, down ? CELL.height : midY + 1];
  return [
    across ? rect(x + fromX, y + midY - (across - 1) / 2, toX - fromX, across, ink) : "",
    along ? rect(x + midX - (along - 1) / 2, y + fromY, along, toY - fromY, ink) : "",
  ].join("");
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  const columns = Number(process.argv[2]) || undefined;
  process.stdout.write(await screenshot(await readText(process.stdin), { columns }));
}
