// Connects the controls to the charts and the tables. This script runs last.

const PRINT_CHART_WIDTH = 320; // In CSS pixels. It must match the print rule for .charts in page.css.

// state holds the index of the selected value of each control.
const state = data.controls.map(control => control.start);
const inputs = [...document.querySelectorAll("[data-control]")];
const sliderIndices = [...data.controls.keys()].filter(index => data.controls[index].slider);
const charts = [...document.querySelectorAll(".charts")].flatMap((parent, sectionIndex) =>
  data.sections[sectionIndex].charts.map(spec => createChart(parent, spec)));

let isPrinting = false;
let detailsOpenedForPrint = [];

// createChart returns a heat map if spec has a slider on each axis, and otherwise a line chart.
function createChart(parent, spec) {
  const ChartClass = spec.follows?.length === 2 ? HeatMap : LineChart;
  return new ChartClass(parent, spec, state, updateControls);
}

// getStateIndex returns the row-major index of the current state of the controls at controlIndices.
function getStateIndex(controlIndices) {
  return (controlIndices ?? []).reduce(
    (index, control) => index * data.controls[control].values.length + state[control], 0);
}

function drawCharts() {
  // Reading every width before drawing avoids a page layout for each chart.
  const widths = charts.map(chart => isPrinting ? PRINT_CHART_WIDTH : chart.container.clientWidth);
  charts.forEach((chart, index) => {
    if (widths[index] <= 0) return;
    const view = chart.spec.views[getStateIndex(chart.spec.menus)];
    const frame = view.frames[getStateIndex(chart.spec.sliders)];
    chart.showFrame(view, frame, widths[index]);
  });
}

// drawTables replaces the tables with those for the current sliders. Each stays open or closed as it was.
function drawTables() {
  const container = document.getElementById("tables");
  const wasOpen = [...container.children].map(details => details.open);
  container.replaceChildren();
  data.tables[getStateIndex(sliderIndices)].forEach((table, index) => appendTable(container, table, wasOpen[index]));
}

// appendTable builds the same markup as the "table" template of page.html.
function appendTable(parent, { title, textColumns, header, rows, notes }, open) {
  const details = appendElement(parent, "details", { open });
  appendElement(details, "summary", { textContent: title });
  const region = appendElement(details, "div", { className: "scroll", tabIndex: 0, role: "region", ariaLabel: title });
  const table = appendElement(region, "table");
  const appendRow = (section, tag, cells) => {
    const row = section.insertRow();
    cells.forEach((textContent, column) =>
      appendElement(row, tag, { textContent, className: column < textColumns ? "" : "number" }));
  };
  appendRow(table.createTHead(), "th", header);
  const body = table.createTBody();
  for (const cells of rows) appendRow(body, "td", cells);
  for (const textContent of notes ?? []) appendElement(details, "p", { className: "note", textContent });
}

// updateControls applies changes, which maps control indices to value indices, and redraws the page.
function updateControls(changes) {
  Object.assign(state, changes);
  for (const input of inputs) {
    const control = data.controls[input.dataset.control];
    const valueIndex = state[input.dataset.control];
    input.value = valueIndex;
    if (control.slider) {
      input.labels[0].querySelector("b").textContent = control.values[valueIndex];
      input.ariaValueText = control.values[valueIndex];
    }
  }
  drawCharts();
  if (data.tables) drawTables();
}

// setPrinting opens every closed <details> element for printing, and closes it again afterwards.
function setPrinting(enabled) {
  isPrinting = enabled;
  if (enabled) detailsOpenedForPrint = [...document.querySelectorAll("details:not([open])")];
  for (const details of detailsOpenedForPrint) details.open = enabled;
  drawCharts();
}

for (const input of inputs) {
  input.addEventListener("input", () => updateControls({ [input.dataset.control]: Number(input.value) }));
}
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
addEventListener("resize", drawCharts);
updateControls({});
