// Draws each figure from the data inside it. Users' text reaches Vega only as data, never as a
// field name or an expression, and reaches the page only through textContent.

// Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes say the same again.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const DASHES = [[1, 0], [7, 3], [2, 2]];
const BORDERS = ["solid", "dashed", "dotted"];
const INK = "#1b2430";
const QUIET = "#56616f";
const NARROW = 640;
const ERRORS_ONLY = 1;
const STANDING = { other: 0, baseline: 1, recommended: 2, onPath: 3 };

const CONFIG = {
  font: getComputedStyle(document.querySelector("main")).fontFamily,
  aria: false,
  view: { stroke: null },
  axis: {
    labelColor: QUIET, titleColor: QUIET, titleFontWeight: 400, labelFontSize: 11, titleFontSize: 12,
    gridColor: "#e8ecf0", domain: false, ticks: false, labelPadding: 6, titlePadding: 8,
  },
};

const make = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);
const known = (values) => values.filter((value) => value !== null);
const field = (name, more = {}) => ({ field: name, type: "quantitative", ...more });

function figureText(axis, value, low, high) {
  const one = (number) => (axis.percent ? `${(100 * number).toFixed(1)}%` : `${+number.toPrecision(4)}`);
  if (value === null) return "undefined";
  return low === null || high === null ? one(value) : `${one(value)} (${one(low)} to ${one(high)})`;
}

function rowsOf(chart) {
  return chart.points.map(([series, at, x, x0, x1, y, y0, y1], order) => {
    const name = chart.names[at] ?? chart.series[series];
    const figures = [figureText(chart.x, x, x0, x1)];
    if (chart.kind !== "intervals") figures.push(figureText(chart.y, y, y0, y1));
    return { series, at, x, x0, x1, y, y0, y1, order, name, tip: `${name}: ${figures.join("; ")}` };
  });
}

function position(name, axis, scale, more = {}) {
  const format = axis.percent ? ".1~%" : "~r";
  return field(name, { scale, axis: { title: axis.title || null, format, tickCount: 5, ...more } });
}

// A dashed line across the plot at an axis's marked value, with its name.
function markLayers(axis, channel) {
  if (axis.mark === null) return [];
  const data = { values: [{ [channel]: axis.mark, name: axis.markName }] };
  const along = { [channel]: field(channel) };
  const place = channel === "x" ? { y: 0, dx: 4, baseline: "top" } : { x: 2, dy: -7 };
  return [
    { data, mark: { type: "rule", strokeDash: [4, 3], color: QUIET }, encoding: along },
    { data, mark: { type: "text", align: "left", color: QUIET, ...place }, encoding: { ...along, text: { field: "name" } } },
  ];
}

const fitted = (width, height, layer) => ({ width, height, autosize: { type: "fit", contains: "padding" }, layer });

function intervalsSpec(chart, rows, width) {
  const stacked = width < NARROW;
  const longest = Math.max(...chart.names.map((name) => name.length));
  const labelWidth = Math.min(7 * longest + 12, width * (stacked ? 0.5 : 0.34));
  const abreast = stacked ? 1 : chart.series.length;
  const panelWidth = Math.min(420, (width - labelWidth - 30 * abreast) / abreast);
  const panels = chart.series.map((title, series) => {
    const labelled = stacked || series === 0;
    const labels = { title: null, labelExpr: "names[datum.value]", labelLimit: labelWidth, labelColor: INK, labelFontSize: 12, grid: true };
    const y = { field: "at", type: "ordinal", scale: { domain: chart.names.map((_, at) => at) }, axis: { ...labels, labels: labelled } };
    const scale = chart.x.percent ? { domain: [0, 1] } : { zero: false };
    const x = position("x", chart.x, scale, chart.x.percent ? { values: [0, 0.25, 0.5, 0.75, 1] } : { tickCount: 4 });
    return {
      title: { text: title, fontSize: 12, fontWeight: 400, color: QUIET, anchor: "start", frame: "group", limit: panelWidth + 20 },
      width: panelWidth,
      height: chart.names.length * (chart.names.length > 12 ? 17 : 26),
      data: { values: rows.filter((row) => row.series === series && row.x !== null) },
      layer: [
        { mark: { type: "rule", strokeWidth: 2.5, color: "#7fb5d6" }, encoding: { y, x: { ...x, field: "x0" }, x2: { field: "x1" } } },
        { mark: { type: "circle", size: 60, opacity: 1, color: COLOURS[0] }, encoding: { y, x, tooltip: { field: "tip" } } },
      ],
    };
  });
  return { params: [{ name: "names", value: chart.names }], spacing: 24, [stacked ? "vconcat" : "hconcat"]: panels };
}

function seriesStyle(chart) {
  const domain = chart.series.map((_, series) => series);
  const by = (range) => ({ field: "series", type: "nominal", legend: null, scale: { domain, range } });
  return { color: by(COLOURS), strokeDash: by(domain.map((series) => DASHES[series % DASHES.length])) };
}

function curvesSpec(chart, rows, width) {
  const { color, strokeDash } = seriesStyle(chart);
  const axes = { x: position("x", chart.x, { domain: [0, 1] }), y: position("y", chart.y, { domain: [0, 1] }) };
  const data = { values: rows };
  const binned = { values: rows.filter((row) => row.y0 !== null) };
  return fitted(width, Math.min(width, 340), [
    { data: { values: [{ x: 0, y: 0 }, { x: 1, y: 1 }] }, mark: { type: "line", color: "#b9c2cc", strokeWidth: 1 }, encoding: axes },
    { data: binned, mark: { type: "rule", opacity: 0.35 }, encoding: { x: field("x"), y: field("y0"), y2: { field: "y1" }, color } },
    { data, mark: "line", encoding: { ...axes, color, strokeDash, order: field("order") } },
    { data: binned, mark: { type: "circle", opacity: 1 }, encoding: { ...axes, color, tooltip: { field: "tip" } } },
  ]);
}

// Strengths that span orders of magnitude get a logarithmic axis that still has room for 0.
function strengthAxis(chart, rows) {
  const all = rows.map((row) => row.x);
  const [least, most] = [Math.min(...all.filter((x) => x > 0)), Math.max(...all)];
  if (!(most / least > 30)) return position("x", chart.x, { zero: false });
  const values = all.includes(0) ? [0] : [];
  for (let power = Math.ceil(Math.log10(least)); 10 ** power <= most; ++power) values.push(10 ** power);
  const scale = all.includes(0) ? { type: "symlog", constant: least } : { type: "log" };
  return position("x", chart.x, { ...scale, nice: false, padding: 6 }, { values, labelOverlap: "greedy", labelSeparation: 4 });
}

function pathSpec(chart, rows, width) {
  const { color, strokeDash } = seriesStyle(chart);
  const defined = rows.filter((row) => row.y !== null);
  // A rate's axis spans two points at least, so that noise does not look like a cliff.
  const heights = known(defined.flatMap((row) => [row.y, row.y0, row.y1]));
  const room = { domain: [Math.max(0, Math.min(...heights) - 0.01), Math.min(1, Math.max(...heights) + 0.01)] };
  const scale = chart.y.percent && heights.length > 0 ? room : { zero: chart.y.mark !== null };
  const axes = { x: strengthAxis(chart, rows), y: position("y", chart.y, scale) };
  const banded = { values: defined.filter((row) => row.y0 !== null && row.y1 !== null) };
  return fitted(width, 230, [
    { data: { values: defined }, mark: "line", encoding: { ...axes, color, strokeDash } },
    { data: banded, mark: { type: "area", opacity: 0.12 }, encoding: { x: field("x"), y: field("y0"), y2: { field: "y1" }, color } },
    { data: { values: defined }, mark: { type: "circle", size: 24, opacity: 1 }, encoding: { ...axes, color, tooltip: { field: "tip" } } },
    ...markLayers(chart.x, "x"),
    ...markLayers(chart.y, "y"),
  ]);
}

function stepsSpec(chart, rows, width) {
  const axes = { x: position("x", chart.x, { zero: false, nice: false }), y: position("y", chart.y, { zero: true }) };
  return fitted(width, 230, [
    { data: { values: [{ y: 0 }] }, mark: { type: "rule", color: "#b9c2cc" }, encoding: { y: field("y") } },
    { data: { values: rows }, mark: { type: "line", interpolate: "step-after", color: COLOURS[0] }, encoding: axes },
  ]);
}

// Gives each label the nearest place around its point that covers no point and no other label.
// One that has no such place is left to the tooltip and the buttons.
function placeLabels(rows, labelled, width, height) {
  const taken = rows.map((row) => ({ left: row.px - 7, right: row.px + 7, top: row.py - 7, bottom: row.py + 7 }));
  for (const row of labelled) {
    const length = 6.6 * row.label.length;
    const places = [0, -14, 14, -28, 28, -42, 42, -56, 56, -70, 70, -84, 84].flatMap((dy) =>
      [13, -13 - length].map((dx) => ({ left: row.px + dx, right: row.px + dx + length, top: row.py + dy - 6.5, bottom: row.py + dy + 6.5 })));
    const inside = places.filter((box) => box.left >= 0 && box.right <= width && box.top >= 0 && box.bottom <= height);
    const clear = (box) => taken.every((other) => box.right <= other.left || box.left >= other.right || box.bottom <= other.top || box.top >= other.bottom);
    const box = inside.find(clear);
    if (box === undefined) continue;
    taken.push(box);
    const toRight = box.left > row.px;
    Object.assign(row, { lx: toRight ? box.left : box.right, ly: (box.top + box.bottom) / 2, align: toRight ? "left" : "right" });
  }
}

function frontierSpec(chart, all, fullWidth) {
  const rows = all.filter((row) => row.x !== null && row.y !== null);
  const [width, height] = [fullWidth - 75, 330];
  const right = 1.04 * Math.max(1e-6, ...known([chart.x.mark, ...rows.flatMap((row) => [row.x, row.x1])]));
  const heights = known(rows.flatMap((row) => [row.y, row.y0, row.y1]));
  const [bottom, top] = heights.length > 0 ? [Math.min(...heights), Math.max(...heights) + 1e-9] : [0, 1];
  for (const row of rows) {
    const label = row.series === STANDING.recommended ? `${row.name} (recommended)` : row.name;
    Object.assign(row, { label, px: (width * row.x) / right, py: (height * (top - row.y)) / (top - bottom) });
  }
  const onPath = rows.filter((row) => row.series === STANDING.onPath);
  const named = rows.filter((row) => row.series !== STANDING.onPath).sort((one, other) => other.series - one.series);
  placeLabels(rows, new Set([...named, ...onPath.slice(0, 1), ...onPath.slice(-1)]), width, height);
  const labelled = rows.filter((row) => row.align !== undefined);

  const x = position("x", chart.x, { domain: [0, right], nice: false }, { titleLimit: width });
  const y = position("y", chart.y, { domain: [bottom, top], nice: false, zero: false });
  const pixels = (name) => field(name, { scale: null });
  const by = (range) => ({ field: "series", type: "nominal", legend: null, scale: { domain: [0, 1, 2, 3], range } });
  const chosen = { data: { values: rows }, transform: [{ filter: "datum.at === chosen" }] };
  const cross = { type: "rule", color: INK, opacity: 0.35, strokeWidth: 1.5 };
  const labels = (style) => ({
    data: { values: labelled },
    mark: { type: "text", align: { expr: "datum.align" }, fontSize: 12, cursor: "pointer", ...style },
    encoding: { x: pixels("lx"), y: pixels("ly"), text: { field: "label" } },
  });
  const layer = [
    { data: { values: [{ x: 0, x1: chart.x.mark }] }, mark: { type: "rect", color: "#009e73", opacity: 0.07 }, encoding: { x, x2: { field: "x1" } } },
    ...markLayers(chart.x, "x"),
    { data: { values: onPath }, mark: { type: "line", color: "#7fb5d6" }, encoding: { x, y, order: field("order") } },
    { ...chosen, mark: cross, encoding: { x: field("x0"), x2: { field: "x1" }, y } },
    { ...chosen, mark: cross, encoding: { y: field("y0"), y2: { field: "y1" }, x } },
    { ...chosen, mark: { type: "point", size: 440, color: INK, opacity: 1, strokeWidth: 1.5 }, encoding: { x, y } },
    {
      data: { values: labelled.filter((row) => Math.abs(row.ly - row.py) > 15) },
      mark: { type: "rule", color: "#b9c2cc" },
      encoding: { x: pixels("px"), y: pixels("py"), x2: { field: "lx" }, y2: { field: "ly" } },
    },
    labels({ stroke: "white", strokeWidth: 4, strokeJoin: "round", opacity: 0.85 }),
    labels({ color: INK }),
    {
      name: "points",
      data: { values: rows },
      mark: { type: "point", filled: true, opacity: 1, stroke: "white", strokeWidth: 1, cursor: "pointer" },
      encoding: {
        x, y, tooltip: { field: "tip" }, size: { ...by([110, 130, 340, 90]), type: "ordinal" },
        color: by([COLOURS[0], INK, COLOURS[1], COLOURS[0]]), shape: by(["circle", "square", "diamond", "circle"]),
      },
    },
  ];
  return { width, height, params: [{ name: "chosen", value: -1 }], layer };
}

const SPECS = { intervals: intervalsSpec, curves: curvesSpec, path: pathSpec, steps: stepsSpec, frontier: frontierSpec };

function legendFor(chart) {
  const legend = make("div", { className: "legend" });
  chart.series.forEach((name, series) => {
    const line = make("i");
    Object.assign(line.style, { borderTopColor: COLOURS[series], borderTopStyle: BORDERS[series % BORDERS.length] });
    legend.appendChild(make("span")).append(line, name);
  });
  return legend;
}

// Radio buttons hold the choice, so that it works from the keyboard and with a screen reader.
function addChooser(figure, chart, plot, onChange) {
  const box = figure.parentElement;
  const panels = [...box.querySelectorAll(".panel")];
  const list = make("fieldset");
  list.append(make("legend", { textContent: "Choose a point, on the chart or here. The cross shows its intervals." }));
  let current = 0;
  const choose = (at) => {
    current = (at + panels.length) % panels.length;
    buttons[current].checked = true;
    panels.forEach((panel, each) => (panel.hidden = each !== current));
    onChange(current);
  };
  const buttons = chart.names.map((name, at) => {
    const button = make("input", { type: "radio", name: "point", onchange: () => choose(at) });
    list.appendChild(make("label")).append(button, name);
    return button;
  });
  figure.after(list);
  plot.tabIndex = 0;
  plot.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    choose(current + step);
  });
  choose(Number(box.dataset.first));
  return { choose, refresh: () => choose(current) };
}

// Returns the function that draws the figure at its present width.
function prepare(figure) {
  const chart = JSON.parse(figure.querySelector("script").textContent);
  const plot = make("div", { className: "plot", role: "img", ariaLabel: figure.querySelector("figcaption").textContent });
  figure.append(plot);
  if (["curves", "path"].includes(chart.kind) && chart.series.length > 1) figure.append(legendFor(chart));
  Object.assign(figure, { hidden: false, className: chart.kind });
  let view;
  let drawnWidth;
  const chooser = chart.kind === "frontier" && addChooser(figure, chart, plot, (at) => view?.signal("chosen", at).runAsync());
  return async () => {
    const width = Math.max(240, figure.clientWidth);
    if (width === drawnWidth) return;
    drawnWidth = width;
    view?.finalize();
    const spec = { ...SPECS[chart.kind](chart, rowsOf(chart), width), config: CONFIG };
    // `ast` interprets expressions, since the page's policy forbids eval.
    ({ view } = await vegaEmbed(plot, spec, { mode: "vega-lite", renderer: "svg", actions: false, ast: true, logLevel: ERRORS_ONLY }));
    plot.style.display = "block";
    if (!chooser) return;
    view.addEventListener("click", (_, item) => item?.datum?.at !== undefined && chooser.choose(item.datum.at));
    chooser.refresh();
  };
}

const painters = [...document.querySelectorAll("figure")].map(prepare);
let painting = Promise.resolve();
function paintAll() {
  painting = painting.then(async () => {
    for (const paint of painters) await paint();
    document.body.dataset.drawn = "true";
  });
}
paintAll();
addEventListener("resize", paintAll);
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((each) => (each.open = true)));
