// One plot as SVG. An axis is {title, ticks}, where each tick and each coordinate is a share of the axis's length.
const [BLUE, ORANGE, GREY] = ["#0072B2", "#D55E00", "#777777"];
const FRAME = { width: 290, height: 205, left: 58, right: 280, top: 22, bottom: 168 };
const MAX_TICK_COUNT = 5;

const toX = (share) => (FRAME.left + share * (FRAME.right - FRAME.left)).toFixed(1);
const toY = (share) => (FRAME.bottom + Math.max(share, -100) * (FRAME.top - FRAME.bottom)).toFixed(1);

// Return an axis from `low` to `high` with round ticks, and the function that converts a value to a share of it.
function createAxis(title, low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / MAX_TICK_COUNT));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => (high - low) / size <= MAX_TICK_COUNT);
  const toShare = (value) => (value === null ? null : (value - low) / (high - low));
  const ticks = [];
  for (let count = Math.ceil(low / step); count * step <= high + step / 1e6; count++) {
    const value = Number((count * step).toPrecision(6));
    ticks.push([toShare(value), value && Math.abs(value) < 1e-4 ? value.toExponential() : String(value)]);
  }
  return { title, ticks, toShare };
}

function formatLine({ xs, ys, color = BLUE, dashes = "none", stepSide = null }) {
  const points = xs.map((x, index) => [x, ys[index]]).filter(([x, y]) => x !== null && y !== null);
  const moves = points.map(([x, y], index) => {
    if (!index || !stepSide) return `${index ? "L" : "M"}${toX(x)} ${toY(y)}`;
    return stepSide === "post" ? `H${toX(x)}V${toY(y)}` : `V${toY(y)}H${toX(x)}`;
  });
  return `<path d="${moves.join("")}" fill="none" stroke="${color}" stroke-width="1.5" stroke-dasharray="${dashes}"/>`;
}

function formatDiamond([x, y]) {
  if (x === null || y === null || x < 0 || x > 1 || y < 0 || y > 1) return "";
  return `<path class="diamond" d="M${toX(x)} ${toY(y)}m0 -5l5 5l-5 5l-5 -5z" fill="white" stroke="black"/>`;
}

// `key` lists [text, color] pairs, which are written beside the title. No text here comes from a user.
function drawPanel(container, { title, key = [], xAxis, yAxis, lines, diamonds = [] }) {
  const { width, height, left, right, top, bottom } = FRAME;
  const xTicks = xAxis.ticks.map(([share, text]) =>
    `<path d="M${toX(share)} ${bottom}v3" stroke="black"/><text x="${toX(share)}" y="${bottom + 15}" text-anchor="middle">${text}</text>`);
  const yTicks = yAxis.ticks.map(([share, text]) =>
    `<path d="M${left} ${toY(share)}h-3" stroke="black"/><text x="${left - 5}" y="${toY(share)}" dy="4" text-anchor="end">${text}</text>`);
  const keyTexts = key.map(([text, color]) => `<tspan dx="6" fill="${color}">${text}</tspan>`);
  const frame = `x="${left - 1}" y="${top - 1}" width="${right - left + 2}" height="${bottom - top + 2}"`;
  container.innerHTML = `<svg viewBox="0 0 ${width} ${height}" role="img" aria-label="${title}" font-size="11">
    <text class="title" x="4" y="14" font-weight="bold">${title}</text>
    <text x="${right}" y="14" text-anchor="end">${keyTexts.join("")}</text>
    <rect ${frame} fill="none" stroke="#999"/>${xTicks.join("")}${yTicks.join("")}
    <text x="${toX(0.5)}" y="${bottom + 30}" text-anchor="middle">${xAxis.title}</text>
    <text transform="translate(11 ${toY(0.5)}) rotate(-90)" text-anchor="middle">${yAxis.title}</text>
    <clipPath id="${container.id}-clip"><rect ${frame}/></clipPath>
    <g clip-path="url(#${container.id}-clip)">${lines.map(formatLine).join("")}</g>
    ${diamonds.map(formatDiamond).join("")}</svg>`;
}
