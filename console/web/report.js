// Draws each plot of a report, from the JSON that stands in its place.
/* global Plot, bytesOf */
'use strict';

/**
 * @typedef {Omit<Series, 'x' | 'y'> & {x: string, y: string}} StoredSeries
 * @typedef {{options: PlotOptions, series: StoredSeries[], thinned: boolean}} StoredPlot
 */

/** @param {string} base64 Of little-endian doubles. */
function decode(base64) {
  return new Float64Array(bytesOf(base64));
}

for (const script of document.querySelectorAll('.plots > script')) {
  /** @type {StoredPlot} */
  const stored = JSON.parse(script.textContent || '');
  const series = stored.series.map((one) => ({ ...one, x: decode(one.x), y: decode(one.y) }));
  const grid = /** @type {Element} */ (script.parentElement);
  new Plot(grid, stored.options).show(series, stored.thinned);
}
