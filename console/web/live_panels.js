// The console's panels of text and meters.
/* global bytesOf, element, shortNumber */
/* exported byId, unpack, showRows, showAlarms, showFacts, showMessages, showMeters, showNodes */
'use strict';

const MOST_METERS = 12;
const MOST_MESSAGES = 100;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Packed} text */
function unpack(text) {
  return new Float32Array(bytesOf(text));
}

/** @type {WeakMap<Element, string>} */
const shownRows = new WeakMap();

/**
 * Fills an element anew if the rows have changed, so that text that stays can be selected.
 * @template Row
 * @param {string} id @param {Row[]} rows @param {(parent: Element, row: Row) => void} add
 */
function showRows(id, rows, add) {
  const parent = byId(id);
  const text = JSON.stringify(rows);
  if (shownRows.get(parent) === text) return;
  shownRows.set(parent, text);
  const { scrollTop } = parent;
  parent.replaceChildren();
  for (const row of rows) add(parent, row);
  if (scrollTop > 0) parent.scrollTop = scrollTop;
}

/** @param {LiveAlarm[]} alarms Dangers stay in view, however the page is scrolled. */
function showAlarms(alarms) {
  const tones = { notice: 'good', warning: 'caution', danger: 'alarm' };
  /** @param {Element} parent @param {LiveAlarm} alarm */
  const add = (parent, { level, title, detail, advice }) => {
    const box = element(parent, 'div', `notice ${tones[level]}`);
    element(box, 'strong', '', title);
    if (detail) element(box, 'p', '', detail);
    if (advice) element(box, 'p', 'advice', advice);
  };
  const dangers = alarms.filter(({ level }) => level === 'danger');
  showRows('alarms', dangers, add);
  showRows('notices', alarms.filter(({ level }) => level !== 'danger'), add);
  document.body.classList.toggle('in-danger', dangers.length > 0);
}

/** @param {number} share */
function percent(share) {
  return `${Math.abs(share) < 1e-6 ? 0 : shortNumber(100 * share, 2)}%`;
}

/** @param {number} seconds */
function shortTime(seconds) {
  const size = Math.abs(seconds);
  if (size < 1e-3) return `${Math.round(seconds * 1e6)} µs`;
  return size < 1 ? `${shortNumber(seconds * 1e3, 3)} ms` : `${shortNumber(seconds, 3)} s`;
}

/** @param {LiveState} state @param {LiveScene} scene */
function showFacts(state, scene) {
  const facts = [...state.facts];
  if (state.energy_error !== null) facts.push(['Energy error', percent(state.energy_error)]);
  for (const [key, value] of state.figures) {
    const [, owner, figure] =
      /^(.*)[._](energy_error_indicator|tracking_error|amplitude_error|delay_s)$/.exec(key) ||
      ['', key, ''];
    const isTime = figure === 'delay_s';
    facts.push([`${owner.replace('.', ', ')}: ${isTime ? 'delay' : figure.replace(/_/g, ' ')}`,
      isTime ? shortTime(value) : percent(value)]);
  }
  byId('facts').hidden = facts.length === 0;
  byId('facts-title').textContent = scene.is_laboratory ? 'Actuators' : 'Energy and tracking';
  showRows('fact-list', facts, (list, [name, value]) => {
    if (name) element(list, 'dt', '', name);
    element(list, 'dd', name ? '' : 'note', value);
  });
}

/** @param {LiveState} state @param {LiveScene} scene */
function showMeters(state, scene) {
  const shares = unpack(state.nearness);
  const meters = scene.parts
    .flatMap((part) => part.limits.map((name) => ({ owner: part.name, name })))
    .map((limit, i) => ({ ...limit, now: shares[2 * i], most: shares[2 * i + 1] }))
    .filter(({ now }) => now >= 0);
  const nearest = new Set([...meters].sort((a, b) => b.most - a.most).slice(0, MOST_METERS));
  byId('limits').hidden = meters.length === 0;
  let lastOwner = '';
  showRows('meters', meters.filter((one) => nearest.has(one)), (list, meter) => {
    const { owner, name, now, most } = meter;
    if (owner !== lastOwner) element(list, 'h3', '', owner);
    lastOwner = owner;
    const tone = most >= 0.95 ? 'alarm' : most >= 0.8 ? 'caution' : '';
    const row = element(list, 'div', `meter ${tone}`);
    element(row, 'span', '', name);
    element(row, 'span', 'share', `${Math.round(100 * now)}% · peak ${Math.round(100 * most)}%`);
    const bar = element(row, 'div', 'bar');
    element(bar, 'div', 'now').style.width = `${100 * Math.min(now, 1)}%`;
    element(bar, 'div', 'most').style.left = `${100 * Math.min(most, 1)}%`;
  });
  byId('meters-left-out').textContent =
    meters.length > MOST_METERS ? `the nearest ${MOST_METERS} of ${meters.length}` : '';
}

/** @param {LiveState} state @param {LiveScene} scene */
function showNodes(state, scene) {
  const unused = state.has_ended ? 'closed' : '';
  const rows = scene.parts.map((part, i) => {
    const link = state.links[i];
    const kind = part.is_simulated && !/simulated/.test(part.kind) ?
      `${part.kind} (simulated)` : part.kind;
    if (!link) return { name: part.name, kind, word: 'embedded', tone: '', trip: '' };
    const isSound = link.state === 'connected';
    return {
      name: part.name,
      kind: [link.site, link.address.replace(/.*\//, ''), kind].filter(Boolean).join(' · '),
      word: (isSound && unused) || link.state,
      tone: !isSound ? 'alarm' : unused ? '' : 'good',
      trip: link.round_trip > 0 ? `round trip ${shortTime(link.round_trip)}` : '',
    };
  });
  rows.sort((a, b) => Number(b.tone === 'alarm') - Number(a.tone === 'alarm'));
  byId('nodes').hidden = scene.is_laboratory;
  showRows('node-list', rows, (list, { name, kind, word, tone, trip }) => {
    const row = element(list, 'div', 'node');
    element(row, 'b', '', name);
    element(row, 'span', `link ${tone}`, word);
    element(row, 'span', 'note', kind);
    element(row, 'span', 'note', trip);
  });
}

/** @param {LiveMessage[]} messages New ones, which go on top. */
function showMessages(messages) {
  const list = byId('messages');
  for (const { time, is_grave: isGrave, text } of messages) {
    const item = element(list, 'li', isGrave ? 'grave' : '');
    element(item, 'time', '', new Date(1000 * time).toLocaleTimeString('en-GB'));
    item.append(text);
    list.prepend(item);
    if (list.children.length > MOST_MESSAGES) list.children[MOST_MESSAGES].remove();
  }
}
