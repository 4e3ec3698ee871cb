// Builds uPlot's axis options. A vertical axis has the same ticks as in the static figures.
// A linear horizontal axis can be zoomed, so uPlot chooses its ticks. Lengths are in CSS pixels.

const MAX_LABEL_LENGTH = 18;
const MAX_WRAPPED_CATEGORIES = 8;
const MAX_LABEL_LINES = 4;
const HORIZONTAL_MARGINS = 70; // The part of a chart's width that is outside the plot area.

function buildHorizontalAxis(axis) {
  const label = axis.label + (axis.log ? ", log scale" : "");
  const options = { ...buildBaseAxis(false), label, size: 26, labelSize: 20, space: 60 };
  if (!axis.log && !axis.names) {
    return { ...options, values: (_, ticks) => ticks.map(tick => formatValue(axis, tick)) };
  }
  if (axis.names?.length <= MAX_WRAPPED_CATEGORIES) return { ...options, ...buildWrappedCategories(axis) };
  const getMaxTickCount = plot => (plot.width - HORIZONTAL_MARGINS) / (10 + estimateLabelWidth(axis));
  return { ...options, ...buildFixedTicks(axis, getMaxTickCount) };
}

function buildVerticalAxis(axis) {
  const options = { ...buildBaseAxis(!axis.names), size: Math.max(56, 14 + estimateLabelWidth(axis)) };
  if (axis.names) Object.assign(options, { label: axis.label, labelSize: 20 });
  return { ...options, ...buildFixedTicks(axis, plot => plot.height / 18) };
}

function buildBaseAxis(showGrid) {
  return {
    font: FONT,
    labelFont: FONT,
    stroke: MUTED_COLOR,
    ticks: { size: 4, width: 1 },
    grid: { show: showGrid, width: 1 },
  };
}

// buildWrappedCategories labels every category of axis, on up to MAX_LABEL_LINES lines.
function buildWrappedCategories(axis) {
  const wrapName = (plot, name) => {
    const lineLength = Math.max(4, Math.floor((plot.width - HORIZONTAL_MARGINS) / axis.names.length / 7));
    // Break after a space or an underscore, or else after 9 characters.
    const lines = name.match(new RegExp(`.{1,${lineLength}}(?:[ _]|$)|.{1,9}`, "g")) ?? [];
    return lines.slice(0, MAX_LABEL_LINES);
  };
  return {
    size: plot => 12 + 16 * Math.max(...axis.names.map(name => wrapName(plot, name).length)),
    lineGap: 1.3,
    splits: () => axis.ticks,
    values: plot => axis.names.map(name => wrapName(plot, name).join("\n")),
  };
}

// buildFixedTicks shows every nth visible tick of axis, so that at most getMaxTickCount(plot) are drawn.
function buildFixedTicks(axis, getMaxTickCount) {
  return {
    splits: (plot, _, low, high) => {
      const visible = axis.ticks.filter(tick => tick >= low && tick <= high);
      const stride = Math.ceil(visible.length / Math.max(1, getMaxTickCount(plot)));
      return visible.filter((_, index) => index % stride === 0);
    },
    filter: (_, ticks) => ticks,
    values: (_, ticks) => ticks.map(tick => truncateLabel(axis.labels[axis.ticks.indexOf(tick)])),
  };
}

// estimateLabelWidth returns the width of the longest tick label of axis, after truncation.
function estimateLabelWidth(axis) {
  return Math.max(...axis.labels.map(label => 6.6 * Math.min(label.length, MAX_LABEL_LENGTH)));
}

// truncateLabel elides the middle of a long label, because names tend to differ at their ends.
function truncateLabel(label) {
  return label.length > MAX_LABEL_LENGTH ? label.slice(0, 6) + "…" + label.slice(-11) : label;
}
