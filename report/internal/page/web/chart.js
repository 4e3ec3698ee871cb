const CURSOR_STEP_BY_KEY = { ArrowLeft: -1, ArrowRight: 1, PageUp: 10, PageDown: -10, Home: -Infinity, End: Infinity };
const ZOOM_FACTOR_BY_KEY = { "+": 0.5, "=": 0.5, "-": 2 };

// Chart is the base class of the interactive charts. It keeps its zoom and its hidden series when a control changes.
// A subclass implements:
//   buildPlot(options), which completes uPlot's options and returns { options, columns };
//   drawUnderlay(context, area) and drawOverlay(context, area), which draw below and above uPlot's series;
//   updateReadout(plot), which shows the values at the cursor;
//   selectAtCursor(), which moves the sliders to the cursor.
class Chart {
  // spec is one chart of data.sections. state and updateControls are those of page.js.
  constructor(parent, spec, state, updateControls) {
    this.spec = spec;
    this.state = state;
    this.updateControls = updateControls;
    this.axisSliders = spec.follows ?? []; // The controls whose values lie along the x axis and the y axis.
    this.hiddenSeriesNames = new Set();

    const figure = appendElement(parent, "figure", { className: "chart" });
    this.caption = appendElement(figure, "figcaption");
    this.container = appendElement(figure, "div", { className: "plot", tabIndex: 0, role: "img" });
    this.legend = appendElement(figure, "div", { className: "legend" });
    this.container.addEventListener("keydown", event => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const isHandled = this.handleKey(event.key);
      if (isHandled) event.preventDefault();
    });
  }

  // showFrame draws frame on the axes of view, width CSS pixels wide.
  showFrame(view, frame, width) {
    if (frame === this.frame && width === this.width) {
      this.plot.redraw(false);
      return;
    }
    if (view.x.label !== this.view?.x.label) this.zoomRange = null;
    this.view = view;
    this.frame = frame;
    this.width = width;
    this.cursorIndex = null;
    this.caption.textContent = view.title;
    this.container.ariaLabel = view.title;

    this.plot?.destroy();
    this.legend.replaceChildren();
    this.readout = appendElement(this.legend, "output");
    const { options, columns } = this.buildPlot(this.buildBaseOptions());
    this.plot = new uPlot(options, columns, this.container);
    this.plot.over.addEventListener("click", () => this.selectAtCursor());
  }

  buildBaseOptions() {
    const { view, width } = this;
    const buildScale = (axis, range) => ({ time: false, distr: axis.log ? 3 : 1, range }); // 3 is logarithmic.
    return {
      width,
      height: Math.round(clamp(0.48 * width, 200, 340)),
      padding: [16, 18, 0, 0],
      legend: { show: false },
      cursor: {
        y: false,
        points: { show: false },
        drag: { setScale: false, dist: 6 },
        bind: { dblclick: () => () => this.setZoom(null) },
      },
      scales: {
        x: buildScale(view.x, () => this.zoomRange ?? [view.x.low, view.x.high]),
        y: buildScale(view.y, () => [view.y.low, view.y.high]),
      },
      axes: [buildHorizontalAxis(view.x), buildVerticalAxis(view.y)],
      hooks: {
        drawClear: [plot => this.drawLayer(plot, this.drawUnderlay)],
        draw: [plot => this.drawLayer(plot, this.drawOverlay)],
        setCursor: [plot => plot.cursor.left >= 0 ? this.updateReadout(plot) : this.clearReadout()],
        setSelect: [({ select }) => {
          if (select.width > 0) this.zoomToPixels(select.left, select.left + select.width);
        }],
      },
    };
  }

  // drawLayer calls the method draw with a canvas context in CSS pixels, whose origin is the top left corner of
  // the plot area. draw also gets the size of that area, and the functions x and y, which convert values to pixels.
  drawLayer(plot, draw) {
    const { ctx: context, bbox } = plot;
    const ratio = uPlot.pxRatio;
    const width = bbox.width / ratio;
    const height = bbox.height / ratio;
    const toFraction = (axis, scale, value) => {
      const transform = axis.log ? Math.log : linear => linear;
      return (transform(value) - transform(scale.min)) / (transform(scale.max) - transform(scale.min));
    };
    const x = value => width * toFraction(this.view.x, plot.scales.x, value);
    const y = value => height - height * toFraction(this.view.y, plot.scales.y, value);

    context.save();
    context.setTransform(ratio, 0, 0, ratio, bbox.left, bbox.top);
    Object.assign(context, { font: FONT, textAlign: "left", textBaseline: "top", lineWidth: 1 });
    context.setLineDash([]);
    context.beginPath();
    context.rect(-1, -16, width + 18, height + 19); // The plot area and its padding.
    context.clip();
    draw.call(this, context, { x, y, width, height });
    context.restore();
  }

  // setZoom limits the x axis to range, which is [min, max], or shows the whole axis if range is null.
  setZoom(range) {
    const { low, high } = this.view.x;
    this.zoomRange = range && [Math.max(low, range[0]), Math.min(high, range[1])];
    this.plot.setSelect({ width: 0, height: 0 }, false);
    const [min, max] = this.zoomRange ?? [low, high];
    this.plot.setScale("x", { min, max });
  }

  zoomToPixels(left, right) {
    this.setZoom([this.plot.posToVal(left, "x"), this.plot.posToVal(right, "x")]);
  }

  // zoomAroundCursor multiplies the visible range by factor. Without a cursor, the center stays fixed.
  zoomAroundCursor(factor) {
    const { plot, cursorIndex } = this;
    const width = plot.over.clientWidth;
    const center = cursorIndex == null ? width / 2 : plot.valToPos(plot.data[0][cursorIndex], "x");
    this.zoomToPixels(center * (1 - factor), center + (width - center) * factor);
  }

  // moveCursor moves the cursor by step points, within the visible range.
  moveCursor(step) {
    const { plot } = this;
    const xs = plot.data[0];
    const firstVisible = xs.findIndex(x => x >= plot.scales.x.min);
    const lastVisible = xs.findLastIndex(x => x <= plot.scales.x.max);
    const index = clamp((this.cursorIndex ?? firstVisible - 1) + step, firstVisible, lastVisible);
    plot.setCursor({ left: plot.valToPos(xs[index], "x"), top: Math.max(plot.cursor.top, 1) });
  }

  // handleKey performs the action that is bound to key. It returns false if there is none.
  handleKey(key) {
    if (CURSOR_STEP_BY_KEY[key]) this.moveCursor(CURSOR_STEP_BY_KEY[key]);
    else if (ZOOM_FACTOR_BY_KEY[key]) this.zoomAroundCursor(ZOOM_FACTOR_BY_KEY[key]);
    else if (key === "Escape") this.setZoom(null);
    else if (key === "Enter") this.selectAtCursor();
    else return false;
    return true;
  }

  clearReadout() {
    this.cursorIndex = null;
    this.readout.textContent = "";
    for (const valueElement of this.legend.querySelectorAll("b")) valueElement.textContent = "";
  }
}
