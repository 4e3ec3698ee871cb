// The RGB colors of evenly spaced fractions, from 0 to 1.
const HEAT_COLORS = [[127, 39, 4], [241, 125, 50], [253, 219, 168], [236, 244, 249]];
const CELL_STEP_BY_KEY = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };

// HeatMap draws each series as one row of cells. The values are fractions, from 0 to 1.
class HeatMap extends Chart {
  buildPlot(baseOptions) {
    appendElement(this.legend, "span", { textContent: "0%" });
    const colorScale = appendElement(this.legend, "span", { className: "color-scale" });
    colorScale.style.background = `linear-gradient(to right, ${HEAT_COLORS.map(color => `rgb(${color})`)})`;
    appendElement(this.legend, "span", { textContent: "100%" });

    // uPlot provides only the axes and the cursor, for which it needs one invisible series.
    const xs = data.arrays[this.frame.series[0].x];
    const invisibleSeries = { paths: () => null, points: { show: false } };
    return { options: { ...baseOptions, series: [{}, invisibleSeries] }, columns: [xs, xs] };
  }

  drawUnderlay(context, { x, y }) {
    const overlap = 0.6; // In CSS pixels. It hides the antialiased seams between cells.
    this.frame.series.forEach((series, row) => {
      data.arrays[series.y].forEach((fraction, column) => {
        context.fillStyle = fraction == null ? "#bbb" : interpolateHeatColor(fraction);
        context.fillRect(x(column - 0.5), y(row + 0.5), x(1) - x(0) + overlap, y(0) - y(1) + overlap);
      });
    });
  }

  // drawOverlay marks each cell that has a note with a dot, and outlines the cell that the sliders select.
  drawOverlay(context, { x, y }) {
    context.fillStyle = "#111";
    this.frame.series.forEach((series, row) => {
      for (const column of Object.keys(series.notes ?? {})) {
        context.fillRect(x(Number(column)) - 1.5, y(row) - 1.5, 3, 3);
      }
    });
    const [column, row] = this.axisSliders.map(control => this.state[control]);
    for (const outline of [{ strokeStyle: "#fff", lineWidth: 4 }, { strokeStyle: "#111", lineWidth: 2 }]) {
      Object.assign(context, outline);
      context.strokeRect(x(column - 0.5), y(row + 0.5), x(1) - x(0), y(0) - y(1));
    }
  }

  updateReadout(plot) {
    const column = plot.posToIdx(plot.cursor.left);
    const row = clamp(Math.round(plot.posToVal(plot.cursor.top, "y")), 0, this.frame.series.length - 1);
    this.setCursorCell(column, row);
  }

  setCursorCell(column, row) {
    this.cursorIndex = column;
    this.cursorRow = row;
    const { x, y } = this.view;
    const series = this.frame.series[row];
    const cell = `${x.label} = ${x.names[column]}, ${y.label} = ${y.names[row]}`;
    const value = formatPercent(data.arrays[series.y][column]);
    const note = series.notes?.[column];
    this.readout.textContent = `${cell}: ${value}${note ? ", " + note : ""}`;
  }

  selectAtCursor() {
    if (this.cursorIndex == null) return;
    const [xSlider, ySlider] = this.axisSliders;
    this.updateControls({ [xSlider]: this.cursorIndex, [ySlider]: this.cursorRow });
  }

  // handleKey makes the arrow keys move the selected cell.
  handleKey(key) {
    const steps = CELL_STEP_BY_KEY[key];
    if (!steps) return super.handleKey(key);
    const [column, row] = this.axisSliders.map((control, axisIndex) =>
      clamp(this.state[control] + steps[axisIndex], 0, data.controls[control].values.length - 1));
    this.setCursorCell(column, row);
    this.selectAtCursor();
    return true;
  }
}

function interpolateHeatColor(fraction) {
  const position = Math.min(fraction, 0.9999) * (HEAT_COLORS.length - 1);
  const index = Math.floor(position);
  const upper = HEAT_COLORS[index + 1];
  const channels = HEAT_COLORS[index].map((lower, channel) =>
    Math.round(lower + (upper[channel] - lower) * (position - index)));
  return `rgb(${channels})`;
}
