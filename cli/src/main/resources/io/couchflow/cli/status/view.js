// SPDX-License-Identifier: Apache-2.0
// What the page shows. Each function takes the view: the status, the time, and what the user has chosen.
import { chart } from './chart.js';
import { html } from './dom.js';
import { duration, label, moment, short, whole } from './format.js';

const FIRST_ROWS = 10;
const SHORT_OFFSET_CHARS = 20;
// From best to worst.
const TONES = {
  UP_TO_DATE: 'good', CATCHING_UP: 'busy', PAUSED: 'idle', UNKNOWN: 'idle',
  IN_DOUBT: 'warn', STALLED: 'bad', UNREACHABLE: 'bad', FAILED: 'bad',
};
const severity = ({ verdict }) => Object.keys(TONES).indexOf(verdict.health);
const worstFirst = (a, b) => severity(b) - severity(a);

export const pill = health => html('span', { class: `pill ${TONES[health]}` }, label(health));

// A verdict that is out of date keeps its words, and loses its colour.
const pillIn = (view, health) => view.outdated ? html('span', { class: 'pill idle' }, `was ${label(health)}`) : pill(health);

const since = verdict => html('span', { class: 'quiet since' }, `since ${moment(verdict.since)}`);

const copyButton = (text, what) =>
  html('button', { type: 'button', class: 'copy', 'data-copy': text, 'aria-label': `Copy ${what}` }, 'Copy');

// The last known lag, and its age if the last poll did not measure it.
function lag(view, { lastMeasured: last }) {
  if (!last) return { count: '?', age: '' };
  const old = view.outdated || last.time < view.status.time;
  return {
    count: whole(last.behind) + (last.atLeast ? '+' : ''),
    age: old ? `, ${duration(view.now - last.time)} ago` : '',
  };
}

function explanation({ health, cause, remedy }, causes = []) {
  const command = remedy?.match(/: ((?:curl|couchflow) .*)$/)?.[1];
  return cause && html('div', { class: `cause ${TONES[health]}`, 'data-key': 'cause' },
    (causes.length ? causes : [cause]).map(text => html('p', {}, text)),
    remedy && html('p', { class: 'remedy', 'data-key': 'remedy' },
      command ? [remedy.slice(0, -command.length), html('code', {}, command), copyButton(command, 'the command')] : remedy));
}

function committed({ name, committed: offset, position }) {
  if (offset === null) return html('span', { class: 'quiet' }, position === null ? 'offset not known' : 'nothing committed');
  const text = html('code', {}, offset);
  const summary = html('summary', {}, position === null ? 'offset' : `offset ${whole(position)}`);
  return [
    offset.length > SHORT_OFFSET_CHARS ? html('details', {}, summary, text) : html('span', {}, 'offset ', text),
    copyButton(offset, `the offset of ${name}`),
  ];
}

function row(view, connector, offset) {
  const { count, age } = lag(view, offset);
  return html('li', { 'data-key': offset.name },
    html('div', { class: 'name' }, html('span', {}, offset.name), copyButton(offset.name, `the name ${offset.name}`)),
    html('div', { class: 'verdict' }, pillIn(view, offset.verdict.health), since(offset.verdict)),
    html('div', { class: 'lag' }, `${count} behind${age}`),
    html('div', { class: 'offset' }, committed(offset)),
    offset.verdict.cause !== connector.verdict.cause && explanation(offset.verdict));
}

const matches = (view, { name, verdict }) => `${name} ${label(verdict.health)}`.toLowerCase().includes(view.filter);

function matchingOffsets(view, connector) {
  const all = connector.name.toLowerCase().includes(view.filter);
  return connector.offsets.filter(offset => all || matches(view, offset));
}

// Rows are ordered by verdict and name, and not by lag, so that they stay in place while they are read.
function rows(view, connector) {
  const offsets = matchingOffsets(view, connector).sort(worstFirst);
  const expanded = view.expanded.has(connector.name);
  const kind = connector.type === 'sink' ? 'partitions' : 'databases';
  return [
    html('ul', { 'aria-label': `The ${kind} of ${connector.name}` },
      offsets.slice(0, expanded ? Infinity : FIRST_ROWS).map(offset => row(view, connector, offset))),
    offsets.length > FIRST_ROWS && html('button', { type: 'button', class: 'more', 'data-expand': connector.name, 'aria-expanded': expanded },
      expanded ? `Show the first ${FIRST_ROWS}` : `Show all ${whole(offsets.length)} ${kind}`),
  ];
}

function figure(kind, value, caption, points, field) {
  return html('figure', { class: kind },
    html('figcaption', { class: 'quiet' }, html('strong', {}, value), caption), chart(points, field, caption));
}

function card(view, connector) {
  const { name, type, verdict, tasks, causes, note, perSecond } = connector;
  const points = view.trends[view.status.connectors.indexOf(connector)];
  const unit = type === 'sink' ? 'records' : 'changes';
  const running = tasks.filter(task => task.state === 'RUNNING').length;
  const workers = [...new Set(tasks.map(task => task.worker))].filter(worker => worker).join(', ');
  const rate = perSecond === null || view.outdated ? '?' : (perSecond < 100 ? short : whole)(perSecond);
  const { count, age } = lag(view, connector);
  return html('article', { 'data-key': name },
    html('header', {},
      html('div', { class: 'name' }, html('h3', {}, name), copyButton(name, `the name ${name}`)),
      pillIn(view, verdict.health),
      since(verdict),
      html('span', { class: 'quiet tasks' }, type,
        tasks.length && ` · ${running}/${tasks.length} tasks running`, workers && ` on ${workers}`)),
    explanation(verdict, causes),
    note && note !== verdict.cause && html('p', { class: 'quiet' }, `Not measured: ${note}`),
    html('div', { class: 'charts' },
      figure('behind', count, `${unit} behind${age}`, points, 'behind'),
      figure('rate', rate, `${unit} a second`, points, 'perSecond')),
    rows(view, connector));
}

function dataAge(view, { currentAsOf }, connectors) {
  const place = connectors.every(connector => connector.type === 'source') ? 'its topics' : 'the target';
  return currentAsOf === null
    ? `The age of the data in ${place} is not known.`
    : `The data in ${place} is at most ${duration(view.now - currentAsOf)} old.`;
}

function section(view, pipeline) {
  const connectors = pipeline.connectors.map(name => view.status.connectors.find(connector => connector.name === name));
  const shown = connectors.filter(connector => matches(view, connector) || matchingOffsets(view, connector).length);
  const names = sinks => connectors.filter(({ type }) => (type === 'sink') === sinks).map(({ name }) => name).join(', ');
  return shown.length && html('section', { 'data-key': pipeline.connectors[0] },
    html('header', {},
      html('h2', {}, [names(false), names(true)].filter(side => side).join(' → ')),
      pillIn(view, pipeline.health),
      html('p', { class: 'age' }, dataAge(view, pipeline, connectors))),
    shown.sort(worstFirst).map(connector => card(view, connector)));
}

export function content(view) {
  const { problem, verdict, pipelines } = view.status;
  const sections = pipelines.map(pipeline => section(view, pipeline)).filter(shown => shown);
  return [
    (problem || !pipelines.length) && explanation(verdict),
    pipelines.length && !sections.length && html('p', { class: 'quiet' }, 'Nothing matches the filter.'),
    ...sections,
  ];
}
