// A figure with units, zoom, and buttons that save it as an image and its data as CSV.
/* global Chart */
/* exported Plot, bytesOf, element */
'use strict';

/**
 * @typedef {object} Axis
 * @property {string} label
 * @property {string} unit SI, or empty. Lengths, forces and energies are shown with a prefix.
 * @property {boolean} [log]
 * @property {boolean} [whole] Ticks fall on whole numbers.
 * @property {number[]} [range] Shown even where there are no points.
 *
 * @typedef {object} Series
 * @property {string} name
 * @property {ArrayLike<number>} x
 * @property {ArrayLike<number>} y
 * @property {'line' | 'dashed' | 'marked' | 'reference' | 'broad' | 'faint'} [style]
 *
 * @typedef {object} PlotOptions
 * @property {string} title
 * @property {Axis} x
 * @property {Axis} y
 * @property {'wide' | 'square'} shape A wide plot zooms along x, and a square one into a box.
 */

const COLOURS = ['#0b63b6', '#d9541e', '#14865a', '#9b3fb0', '#b58900', '#1ba3c6', '#c2255c',
  '#5c6f14', '#6b4c3b', '#495057'];
/** @type {Record<string, string>} The styles that have no colour, and lie behind the others. */
const GREYS = { reference: '#22272e', broad: '#b4bcc6', faint: '#b9c1cb' };
const PREFIXED_UNITS = new Set(['m', 'm/s', 'rad', 'N', 'N*m', 'J']);

Chart.defaults.color = '#3d4652';
Chart.defaults.font.size = 11;
Chart.defaults.font.family = 'system-ui, sans-serif';

/**
 * Makes an element at the end of `parent`. Its text is never read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 */
function element(parent, tag, className = '', text = '') {
  const made = parent.appendChild(document.createElement(tag));
  if (className) made.className = className;
  made.textContent = text;
  return made;
}

/** @param {string} base64 */
function bytesOf(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes.buffer;
}

/** @param {number} value */
function shortNumber(value, digits = 6) {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size !== 0 && (size < 1e-4 || size >= 1e7) ? rounded.toExponential() : String(rounded);
}

/**
 * The unit in which to show values up to `greatest`, and its size in SI.
 * @param {Axis} axis
 * @param {number} greatest
 */
function shownUnit(axis, greatest) {
  const unit = axis.unit.replace('*', '·').replace(/(?<=[a-z])2$/, '²');
  if (!PREFIXED_UNITS.has(axis.unit) || greatest === 0) return { unit, size: 1 };
  const isMotion = unit === unit.toLowerCase();
  if (isMotion) return greatest < 1 ? { unit: `m${unit}`, size: 1e-3 } : { unit, size: 1 };
  if (greatest >= 1e7) return { unit: `M${unit}`, size: 1e6 };
  return greatest >= 1e4 ? { unit: `k${unit}`, size: 1e3 } : { unit, size: 1 };
}

/** @param {string} name @param {string} unit */
function withUnit(name, unit) {
  return unit ? `${name} (${unit})` : name;
}

/**
 * A cell that no spreadsheet takes for a formula.
 * @param {string} text
 */
function csvText(text) {
  return `"${(/^\s*[-=+@]/.test(text) ? `'${text}` : text).replace(/"/g, '""')}"`;
}

/** @param {Series} series @param {number} colour Which of the palette. */
function datasetOf(series, colour) {
  const style = series.style || 'line';
  const stroke = GREYS[style] || COLOURS[colour % COLOURS.length];
  const width = style === 'faint' || series.x.length > 500 ? 1 : 1.75;
  return {
    label: series.name,
    data: Array.from(series.x, (x, i) => ({ x, y: series.y[i] })),
    borderColor: stroke,
    backgroundColor: stroke,
    borderWidth: style === 'broad' ? width + 2 : width,
    borderDash: style === 'dashed' ? [6, 4] : [],
    pointRadius: style === 'marked' || series.x.length === 1 ? 2.5 : 0,
    order: style in GREYS ? 1 : 0,
    isFaint: style === 'faint',
  };
}

class Plot {
  /**
   * Adds an empty figure at the end of `parent`.
   * @param {Element} parent
   * @param {PlotOptions} options
   */
  constructor(parent, options) {
    this.options = options;
    /** @type {Series[]} */
    this.series = [];
    this.isThinned = false;
    this.cursor = { x: NaN, y: NaN };
    this.units = { x: shownUnit(options.x, 0), y: shownUnit(options.y, 0) };

    this.figure = element(parent, 'figure', `plot ${options.shape}${options.x.log ? ' tall' : ''}`);
    const caption = element(this.figure, 'figcaption');
    element(caption, 'span', 'title', options.title);
    this.readout = element(caption, 'span', 'readout');
    const tools = element(caption, 'span', 'tools');
    this.resetButton = element(tools, 'button', '', 'Reset zoom');
    this.resetButton.hidden = true;
    this.resetButton.onclick = () => this.zoom();
    element(tools, 'button', '', 'PNG').onclick = () => this.saveImage();
    this.csvButton = element(tools, 'button', '', 'CSV');
    this.csvButton.onclick = () => this.save(new Blob([this.csv()], { type: 'text/csv' }), 'csv');
    this.frame = element(this.figure, 'div', 'frame');
    this.chart = this.makeChart(element(this.frame, 'canvas'));
    this.followPointer();
    // Chart.js follows its frame only at the next animation frame, which printing does not await.
    this.printing = matchMedia('print');
    this.printing.onchange = () => this.chart.resize();
  }

  /**
   * Replaces what is drawn, and keeps the zoom.
   * @param {Series[]} series In SI.
   * @param {boolean} isThinned Whether points were left out, which the CSV button then says.
   */
  show(series, isThinned = false) {
    this.series = series;
    this.isThinned = isThinned;
    this.csvButton.textContent = isThinned ? 'CSV (thinned)' : 'CSV';
    let coloured = 0;
    const datasets = series.map((one) =>
      datasetOf(one, String(one.style) in GREYS ? 0 : coloured++));
    // A dataset that stays the same object stays hidden if the reader has hidden it.
    const earlier = this.chart.data.datasets;
    this.chart.data.datasets = datasets.map((next, i) => Object.assign(earlier[i] || {}, next));
    for (const axis of /** @type {const} */ (['x', 'y'])) {
      let greatest = 0;
      for (const { data } of datasets) {
        for (const point of data) greatest = Math.max(greatest, Math.abs(point[axis]) || 0);
      }
      this.units[axis] = shownUnit(this.options[axis], greatest);
      const text = withUnit(this.options[axis].label, this.units[axis].unit);
      this.chart.options.scales[axis].title = { display: true, text };
    }
    this.chart.update('none');
  }

  /**
   * Marks a point with a dot or, without `y`, an upright line. NaN marks nothing.
   * @param {number} x
   */
  setCursor(x, y = NaN) {
    this.cursor = { x, y };
    this.chart.draw();
  }

  destroy() {
    this.printing.onchange = null;
    this.chart.destroy();
    this.figure.remove();
  }

  /**
   * Shows these ranges, and the whole of an axis that is given none.
   * @param {number[]} x @param {number[]} y
   */
  zoom(x = [], y = []) {
    const { scales } = this.chart.options;
    [scales.x.min, scales.x.max] = [...x].sort((a, b) => a - b);
    [scales.y.min, scales.y.max] = [...y].sort((a, b) => a - b);
    this.resetButton.hidden = x.length === 0;
    this.chart.update('none');
  }

  /** The data in SI. A series shares the column of x before it if it has the same values. */
  csv() {
    const { x, y } = this.options;
    /** @type {{header: string, values: ArrayLike<number>}[]} */
    const columns = [];
    this.series.forEach((series, index) => {
      const before = index > 0 ? Array.from(this.series[index - 1].x) : [];
      if (before.length !== series.x.length || before.some((value, i) => value !== series.x[i])) {
        const name = index > 0 ? `${x.label} of ${series.name}` : x.label;
        columns.push({ header: withUnit(name, x.unit), values: series.x });
      }
      columns.push({ header: withUnit(series.name, y.unit), values: series.y });
    });
    const rows = Math.max(0, ...columns.map(({ values }) => values.length));
    const lines = [columns.map(({ header }) => csvText(header)).join()];
    for (let row = 0; row < rows; row++) {
      const cells = columns.map(({ values }) => Number.isFinite(values[row]) ? values[row] : '');
      lines.push(cells.join());
    }
    return `${lines.join('\n')}\n`;
  }

  /** @private */
  saveImage() {
    const { canvas, width } = this.chart;
    const ratio = canvas.width / width;
    const image = document.createElement('canvas');
    image.width = canvas.width + 24 * ratio;
    image.height = canvas.height + 44 * ratio;
    const pen = /** @type {CanvasRenderingContext2D} */ (image.getContext('2d'));
    pen.fillStyle = 'white';
    pen.fillRect(0, 0, image.width, image.height);
    pen.drawImage(canvas, 12 * ratio, 36 * ratio);
    pen.fillStyle = 'black';
    pen.font = `600 ${14 * ratio}px ${Chart.defaults.font.family}`;
    pen.fillText(this.options.title, 12 * ratio, 24 * ratio, canvas.width);
    image.toBlob((blob) => blob && this.save(blob, 'png'));
  }

  /** @private @param {Blob} blob @param {string} extension */
  save(blob, extension) {
    const words = this.options.title.toLowerCase().split(/[^\p{L}\d]+/u).filter(Boolean);
    if (this.isThinned && extension === 'csv') words.push('thinned');
    const link = document.createElement('a');
    link.download = `${words.join('-')}.${extension}`;
    link.href = URL.createObjectURL(blob);
    link.click();
    URL.revokeObjectURL(link.href);
  }

  /** @private @param {'x' | 'y'} name */
  scaleOptions(name) {
    const { log, whole, range = [] } = this.options[name];
    /** @param {number} value @param {number} _ @param {{value: number}[]} ticks */
    const callback = (value, _, ticks) => {
      const decades = log ? Math.log10(ticks[ticks.length - 1].value / ticks[0].value) : 0;
      const labelled = decades > 3.5 ? /^1\.0/ : /^[125]\.0/;
      if (decades > 1 && !labelled.test(value.toExponential(1))) return null;
      return shortNumber(value / this.units[name].size);
    };
    const margin = name === 'x' && !whole && (log || this.options.shape === 'wide') ? 0 : 0.04;
    let limits = { min: 0, max: 0 };
    // The ticks are round numbers, but the axis ends with the data and not at the next of them.
    /** @param {ChartScale} scale */
    const afterDataLimits = (scale) => {
      const spare = this.resetButton.hidden ? margin : 0;
      const { min, max } = scale;
      const factor = (max / min) ** spare;
      limits = log ? { min: min / factor, max: max * factor } :
        { min: min === 0 ? 0 : min - spare * (max - min), max: max + spare * (max - min) };
    };
    /** @param {ChartScale} scale */
    const afterBuildTicks = (scale) => {
      const slack = 1e-9 * (log ? limits.min : limits.max - limits.min);
      const ticks = scale.ticks.filter(({ value }) =>
        value >= limits.min - slack && value <= limits.max + slack);
      if (ticks.length > 1) Object.assign(scale, limits, { ticks });
    };
    return {
      type: log ? 'logarithmic' : 'linear',
      bounds: 'ticks',
      afterDataLimits,
      afterBuildTicks,
      suggestedMin: range[0],
      suggestedMax: range[1],
      grid: { color: (/** @type {{tick?: {value: number}}} */ { tick }) =>
        tick && tick.value === 0 ? '#aab3be' : '#e9ecf0' },
      ticks: { callback, maxRotation: 0, includeBounds: false, precision: whole ? 0 : undefined },
    };
  }

  /** @private @param {HTMLCanvasElement} canvas */
  makeChart(canvas) {
    canvas.setAttribute('role', 'img');
    canvas.setAttribute('aria-label', this.options.title);
    /** @param {{datasetIndex: number}} item @param {{datasets: ChartDataset[]}} data */
    const filter = (item, { datasets }) =>
      datasets.length > 1 && !datasets[item.datasetIndex].isFaint;
    /** @param {{datasetIndex: number}} a @param {{datasetIndex: number}} b */
    const sort = (a, b) => a.datasetIndex - b.datasetIndex;
    return new Chart(canvas, {
      type: 'line',
      data: { datasets: [] },
      options: {
        animation: false,
        maintainAspectRatio: false,
        devicePixelRatio: Math.max(2, devicePixelRatio), // Sharp on paper and in a saved image.
        events: ['click'],
        elements: { line: { borderJoinStyle: 'round' }, point: { hitRadius: 0, hoverRadius: 0 } },
        scales: { x: this.scaleOptions('x'), y: this.scaleOptions('y') },
        plugins: {
          tooltip: { enabled: false },
          legend: { align: 'end', labels: { boxWidth: 18, boxHeight: 1, filter, sort } },
        },
      },
      plugins: [{ id: 'cursor', afterDraw: this.drawCursor.bind(this) }],
    });
  }

  /** @private @param {Chart} chart */
  drawCursor({ ctx, chartArea, scales }) {
    const { x, y } = this.cursor;
    if (!(x >= scales.x.min && x <= scales.x.max) || y < scales.y.min || y > scales.y.max) return;
    const left = scales.x.getPixelForValue(x);
    ctx.fillStyle = COLOURS[1];
    ctx.beginPath();
    if (Number.isNaN(y)) ctx.rect(left - 1, chartArea.top, 2, chartArea.bottom - chartArea.top);
    else ctx.arc(left, scales.y.getPixelForValue(y), 4, 0, 2 * Math.PI);
    ctx.fill();
  }

  /** Shows the values under the pointer, and zooms to what it drags over. @private */
  followPointer() {
    const { chart, frame } = this;
    const box = element(frame, 'div', 'selection');
    box.hidden = true;
    /** @type {ChartPoint | undefined} */
    let start;
    /** @param {PointerEvent} event */
    const place = (event) => {
      const corner = frame.getBoundingClientRect();
      const { left, right, top, bottom } = chart.chartArea;
      return { x: Math.min(Math.max(event.clientX - corner.left, left), right),
        y: Math.min(Math.max(event.clientY - corner.top, top), bottom) };
    };
    /** @param {'x' | 'y'} axis @param {ChartPoint} at */
    const value = (axis, at) => chart.scales[axis].getValueForPixel(at[axis]);
    const isWide = this.options.shape === 'wide';
    const end = () => {
      start = undefined;
      box.hidden = true;
    };
    frame.onpointerdown = (event) => {
      if (event.button !== 0 || place(event).y === chart.chartArea.top) return;
      start = place(event);
      frame.setPointerCapture(event.pointerId);
    };
    frame.onpointermove = (event) => {
      const at = place(event);
      this.readout.textContent = /** @type {const} */ (['x', 'y']).map((axis) =>
        `${shortNumber(value(axis, at) / this.units[axis].size, 4)} ${this.units[axis].unit}`.trim()
      ).join(', ');
      if (!start) return;
      const { top, bottom } = isWide ? chart.chartArea : { top: start.y, bottom: at.y };
      box.hidden = false;
      Object.assign(box.style, { left: `${Math.min(start.x, at.x)}px`,
        top: `${Math.min(top, bottom)}px`, width: `${Math.abs(at.x - start.x)}px`,
        height: `${Math.abs(bottom - top)}px` });
    };
    frame.onpointerup = (event) => {
      const at = place(event);
      if (start && Math.abs(at.x - start.x) > 5) {
        const hasHeight = !isWide && Math.abs(at.y - start.y) > 5;
        this.zoom([value('x', start), value('x', at)],
          hasHeight ? [value('y', start), value('y', at)] : []);
      }
      end();
    };
    frame.onpointercancel = end;
    frame.onpointerleave = () => this.readout.replaceChildren();
    frame.ondblclick = () => this.zoom();
  }
}
