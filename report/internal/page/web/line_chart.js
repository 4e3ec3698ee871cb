const MIN_WIDTH_FOR_CALLOUTS = 230; // In CSS pixels.
const MAX_READOUT_DISTANCE = 12; // In CSS pixels, from the cursor to the nearest point of a series.

// LineChart draws each series as a line, over its band and the shaded spans.
// uPlot draws the lines and bands. Samples, and the points of a categorical axis, are in the overlay.
class LineChart extends Chart {
  buildPlot(baseOptions) {
    const options = { ...baseOptions, series: [{}], bands: [] }; // The first series is uPlot's x column.
    const tables = [];
    this.legendEntries = [];
    for (const series of this.frame.series.filter(series => series.role !== ROLE.samples)) {
      const firstIndex = options.series.length;
      const yColumns = this.addSeries(options, series);
      tables.push([data.arrays[series.x], ...yColumns]);
      const valueElement = this.addLegendEntry(series, firstIndex, yColumns.length);
      this.legendEntries.push({ series, valueElement });
    }
    for (const series of this.frame.series) {
      if (series.role === ROLE.samples && series.name) this.addLegendEntry(series, 0, 0);
    }
    return { options, columns: tables.length > 0 ? uPlot.join(tables) : [[]] };
  }

  // addSeries adds the line of series to options, then the upper and lower edges of its band if it has one.
  // It returns the y values of each.
  addSeries(options, series) {
    const { color, width, dash } = getStroke(series);
    const show = !this.hiddenSeriesNames.has(series.name);
    const line = { stroke: color, width, dash, show };
    if (this.view.x.names) {
      options.series.push({ ...line, paths: () => null, points: { show: false } });
      return [this.getYValues(series.y)];
    }

    const points = {
      show: Boolean(series.marked) || hasIsolatedPoint(data.arrays[series.y]),
      size: series.marked ? 6 : 3,
      fill: series.role ? "#fff" : color,
    };
    options.series.push({ ...line, points });
    if (!series.low) return [this.getYValues(series.y)];

    const upperIndex = options.series.length;
    const buildInvisibleEdge = () => ({ stroke: "#0000", points: { show: false }, show });
    options.series.push(buildInvisibleEdge(), buildInvisibleEdge());
    options.bands.push({ series: [upperIndex, upperIndex + 1], fill: color + "28" });
    return [series.y, series.high, series.low].map(arrayIndex => this.getYValues(arrayIndex));
  }

  // getYValues returns data.arrays[arrayIndex]. On a log scale, which has no zero, it clamps them to the axis.
  getYValues(arrayIndex) {
    const { log, low } = this.view.y;
    const values = data.arrays[arrayIndex];
    return log ? values.map(value => value == null ? value : Math.max(value, low)) : values;
  }

  // addLegendEntry adds a button that hides or shows series, which is count of uPlot's series from firstIndex.
  // It returns the element that shows the value at the cursor.
  addLegendEntry(series, firstIndex, count) {
    const { color, width, dash } = getStroke(series);
    const ariaPressed = !this.hiddenSeriesNames.has(series.name);
    const button = appendElement(this.legend, "button", { type: "button", ariaPressed });
    button.innerHTML =
      `<svg><path d="M0 4H24" stroke="${color}" stroke-width="${width}" stroke-dasharray="${dash.join(" ")}"/></svg>`;
    const needsSuffix = series.role === ROLE.collapsed && !series.name.includes("collapsed");
    appendElement(button, "span", { textContent: series.name + (needsSuffix ? ", collapsed" : "") });
    button.addEventListener("click", () => {
      const show = this.hiddenSeriesNames.has(series.name);
      if (show) this.hiddenSeriesNames.delete(series.name);
      else this.hiddenSeriesNames.add(series.name);
      button.ariaPressed = show;
      for (let index = firstIndex; index < firstIndex + count; index++) this.plot.setSeries(index, { show });
      this.plot.redraw(false);
    });
    return appendElement(button, "b");
  }

  drawUnderlay(context, { x, height }) {
    (this.frame.spans ?? []).forEach((span, index) => {
      context.fillStyle = index % 2 === 0 ? "#f0e44230" : "#8888881c";
      context.fillRect(x(span.From), 0, x(span.To) - x(span.From), height);
      context.fillStyle = "#aaa";
      context.fillRect(x(span.From), 0, 1, height);
    });
  }

  drawOverlay(context, area) {
    context.fillStyle = MUTED_COLOR;
    this.drawSpanLabels(context, area);

    const visibleSeries = this.frame.series.filter(series => !this.hiddenSeriesNames.has(series.name));
    const hasData = visibleSeries.some(series => !isGuide(series) && data.arrays[series.y].some(y => y != null));
    if (!hasData) context.fillText("no data", area.width / 2 - 20, area.height / 2);
    for (const series of visibleSeries) {
      if (series.role === ROLE.samples || this.view.x.names) this.drawPoints(context, area, series);
    }
    if (area.width > MIN_WIDTH_FOR_CALLOUTS) this.drawCallouts(context, area);
    if (this.frame.stops) this.drawSliderPosition(context, area);
  }

  // drawSpanLabels puts the name of each visible span in the first row in which it overlaps no other.
  drawSpanLabels(context, { x, width }) {
    const rowEnds = [];
    for (const span of this.frame.spans ?? []) {
      const isVisible = x(span.To) >= 0 && x(span.From) <= width;
      if (!span.Name || !isVisible) continue;
      const textWidth = context.measureText(span.Name).width;
      const left = Math.min(Math.max(x(span.From), 0) + 3, width - textWidth);
      const row = [...rowEnds, -Infinity].findIndex(end => end < left);
      rowEnds[row] = left + textWidth + 4;
      context.fillText(span.Name, left, 13 * row - 14);
    }
  }

  // drawPoints draws a marker for each value of series, with an error bar if it has an interval.
  drawPoints(context, { x, y }, series) {
    const xs = data.arrays[series.x];
    const lows = data.arrays[series.low];
    const highs = data.arrays[series.high];
    const { color } = getStroke(series);
    const radius = series.role === ROLE.samples ? 1.7 : 3;
    context.strokeStyle = color;
    context.fillStyle = series.role === ROLE.collapsed ? "#fff" : color;
    data.arrays[series.y].forEach((value, index) => {
      if (value == null) return;
      const left = x(xs[index] + (series.shift ?? 0));
      if (lows?.[index] != null) {
        context.beginPath();
        context.moveTo(left, y(Math.max(lows[index], this.view.y.low)));
        context.lineTo(left, y(highs[index]));
        context.stroke();
      }
      context.beginPath();
      context.arc(left, y(value), radius, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    });
  }

  drawCallouts(context, { x, y }) {
    context.font = "bold " + FONT;
    for (const callout of this.frame.callouts ?? []) {
      context.fillStyle = getStroke({ style: callout.Style }).color;
      context.textAlign = callout.Left ? "right" : "left";
      const left = x(callout.X) + (callout.Left ? -8 : 8);
      const top = y(callout.Y) - 5 - 14 * callout.Lines.length;
      callout.Lines.forEach((line, index) => context.fillText(line, left, top + 14 * index));
    }
  }

  drawSliderPosition(context, { x, height }) {
    const sliderValueIndex = this.state[this.axisSliders[0]];
    context.fillStyle = "#1d232966";
    context.fillRect(x(data.arrays[this.frame.stops][sliderValueIndex]) - 1, 0, 2, height);
  }

  updateReadout(plot) {
    this.cursorIndex = plot.posToIdx(plot.cursor.left);
    const cursorX = plot.data[0][this.cursorIndex];
    this.readout.textContent = `${this.view.x.label}: ${formatValue(this.view.x, cursorX)}`;
    for (const { series, valueElement } of this.legendEntries) {
      valueElement.textContent = this.describeNearestPoint(plot, series, cursorX);
    }
  }

  // describeNearestPoint formats the point of series that is nearest to cursorX. Series can differ in their x values.
  describeNearestPoint(plot, series, cursorX) {
    const xs = data.arrays[series.x];
    const index = findNearestIndex(xs, cursorX);
    const distance = Math.abs(plot.valToPos(xs[index], "x") - plot.valToPos(cursorX, "x"));
    if (distance > MAX_READOUT_DISTANCE) return "";

    const [value, low, high] = [series.y, series.low, series.high].map(arrayIndex => data.arrays[arrayIndex]?.[index]);
    const axis = this.view.y;
    let text = series.role === ROLE.collapsed && value == null ? "" : formatValue(axis, value);
    if (low !== high) text += ` (${formatValue(axis, low)} to ${formatValue(axis, high)})`;
    if (series.notes?.[index]) text += ` in ${series.notes[index]}`;
    return text;
  }

  selectAtCursor() {
    if (!this.frame.stops || this.cursorIndex == null) return;
    const cursorX = this.plot.data[0][this.cursorIndex];
    this.updateControls({ [this.axisSliders[0]]: findNearestIndex(data.arrays[this.frame.stops], cursorX) });
  }
}

// isGuide reports whether series has the style chart.Guide, which is -1.
function isGuide(series) {
  return series.style < 0;
}

function getStroke(series) {
  const { color, dashes } = data.styles[(series.style ?? 0) + 1]; // data.styles starts at chart.Guide.
  switch (series.role) {
    case ROLE.collapsed: return { color, width: 2, dash: [1.5, 3] };
    case ROLE.samples: return { color, width: 4, dash: [4, 6] };
    case ROLE.reference: return { color: color + "90", width: 1, dash: [5, 3] };
    default: return { color, width: isGuide(series) ? 1.3 : 1.8, dash: (dashes ?? []).map(length => 1.4 * length) };
  }
}

// hasIsolatedPoint reports whether a value has no neighbor, so that a line alone would not show it.
function hasIsolatedPoint(values) {
  return values.some((value, index) => value != null && values[index - 1] == null && values[index + 1] == null);
}

function findNearestIndex(values, target) {
  const getDistance = index => Math.abs(values[index] - target);
  return values.reduce((nearest, _, index) => getDistance(index) < getDistance(nearest) ? index : nearest, 0);
}
