// SPDX-License-Identifier: Apache-2.0
// Fetches the status, keeps track of its age, and answers the user.
import { copyToClipboard, html, patchChildren } from './dom.js';
import { duration, label, moment } from './format.js';
import { content, pill } from './view.js';

const REFRESH_MS = 1000;
const SILENCE_MS = 5000;
const FETCH_TIMEOUT_MS = 15000;
const NOTICE_MS = 2000;

const byId = id => document.getElementById(id);
const expanded = new Set();
let data = null;
let receivedAt = Date.now();
let failed = false;
let noticeTimer;

// Why the status is no longer the present one, or nothing if it is.
function whyOutdated() {
  if (failed || Date.now() - receivedAt > SILENCE_MS) return 'Couchflow does not answer.';
  return data?.outdated && data.verdict.cause;
}

// When anything was last measured. A poll that did not reach the worker does not count.
const measuredAt = status => Math.max(0, ...status.connectors.map(connector => connector.lastMeasured?.time ?? 0)) || status.time;

function render() {
  const status = data?.status;
  const outdated = whyOutdated();
  const why = outdated || (status?.problem && 'The worker cannot be asked.');
  const now = data && data.now + Date.now() - receivedAt;
  const health = !data || outdated ? 'UNKNOWN' : data.verdict.health;
  document.title = `${label(health)} · Couchflow`;
  patchChildren(byId('summary'), [pill(health)]);
  patchChildren(byId('outdated'), [why && html('p', {}, why,
    status && html('span', { 'aria-live': 'off' }, ` These figures are ${duration(now - measuredAt(status))} old.`))]);
  if (status) {
    patchChildren(byId('origin'), [html('span', {}, status.worker), html('span', {}, ` · ${moment(status.time)}`)]);
    const filter = byId('filter').value.trim().toLowerCase();
    patchChildren(byId('content'), content({ status, trends: data.trends, now, outdated, filter, expanded }));
  }
}

async function refresh() {
  try {
    const response = await fetch('status.json', { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
    data = await response.json();
    receivedAt = Date.now();
    failed = false;
  } catch {
    failed = true;
  }
  setTimeout(refresh, REFRESH_MS);
}

function notify(text) {
  byId('notice').textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => byId('notice').replaceChildren(), NOTICE_MS);
}

document.addEventListener('click', ({ target }) => {
  const { copy, expand } = target.dataset;
  if (copy !== undefined) {
    copyToClipboard(copy).then(() => notify('Copied.'), () => notify('The browser refused to copy.'));
  } else if (expand !== undefined) {
    if (!expanded.delete(expand)) expanded.add(expand);
    render();
  }
});
byId('filter').addEventListener('input', render);
// A hidden tab's timers are slowed down, so its figures may be old when it comes back.
document.addEventListener('visibilitychange', render);
// The page is drawn by the clock, and not by the answers, which may never come.
setInterval(render, REFRESH_MS);
refresh().then(render);
