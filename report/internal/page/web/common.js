// Definitions that the other scripts share. A user's text must enter the page only as textContent.

// data is an explorer.Explorer. Series refer to their numbers by an index into data.arrays.
const data = JSON.parse(document.getElementById("data").textContent);

const ROLE = { reference: 1, collapsed: 2, samples: 3 }; // The values of chart.Role.
const FONT = "12px " + getComputedStyle(document.body).fontFamily;
const MUTED_COLOR = "#5b6670";
const TIME_UNITS = [{ seconds: 1, name: "s" }, { seconds: 1e-3, name: "ms" }, { seconds: 1e-6, name: "µs" }];

// numberFormat keeps 4 significant digits, or the whole integer part if that is longer.
const numberFormat = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 4,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});

function appendElement(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function clamp(value, min, max) {
  return Math.min(Math.max(value, min), max);
}

function formatPercent(fraction) {
  return fraction == null ? "no data" : numberFormat.format(100 * fraction) + "%";
}

// formatValue formats value in the unit of axis. On a categorical axis, value is the index of a name.
function formatValue(axis, value) {
  if (value == null) return "no data";
  if (axis.names) return axis.names[value] ?? "";
  if (axis.unit === "share") return formatPercent(value);
  if (axis.unit !== "seconds" || value === 0) return numberFormat.format(value);
  const unit = TIME_UNITS.find(({ seconds }) => Math.abs(value) >= seconds) ?? TIME_UNITS.at(-1);
  return `${numberFormat.format(value / unit.seconds)} ${unit.name}`;
}
